/* Bytes from an untrusted file. Every access is checked against their end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t size;
} View;

static inline bool view_slice(View view, uint64_t offset, uint64_t size, View *slice)
{
    if (offset > view.size || size > view.size - offset)
        return false;
    *slice = (View){view.data + offset, size};
    return true;
}

/* Empty if the offset is beyond the end. */
static inline View view_from(View view, uint64_t offset)
{
    return offset < view.size ? (View){view.data + offset, view.size - offset} : (View){""};
}

static inline bool view_copy(View view, uint64_t offset, void *value, size_t size)
{
    View slice;
    if (!view_slice(view, offset, size, &slice))
        return false;
    memcpy(value, slice.data, size);
    return true;
}

/* Fills a variable of any type, whatever the alignment. */
#define VIEW_READ(view, offset, variable) view_copy(view, offset, &(variable), sizeof(variable))

static inline bool view_starts_with(View view, const char *prefix)
{
    return view.size >= strlen(prefix) && memcmp(view.data, prefix, strlen(prefix)) == 0;
}

/* Without the byte-order mark that some editors put before a text. */
static inline View view_past_mark(View view)
{
    return view_starts_with(view, "\xef\xbb\xbf") ? view_from(view, 3) : view;
}

/* NULL unless it ends within the view. */
static inline const char *view_string(View view, uint64_t offset)
{
    View rest = view_from(view, offset);
    return memchr(rest.data, '\0', rest.size) ? rest.data : NULL;
}
