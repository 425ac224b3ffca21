#include "base/text.h"

#include "base/memory.h"

#include <stdarg.h>
#include <string.h>

Phrase phrase(const char *format, ...)
{
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_require(length < 0 ? NULL : text);
}

char *text_copy(const char *text)
{
    return memory_require(strdup(text));
}

char *text_replace(const char *text, const char *pattern, const char *replacement)
{
    Bytes result;
    FILE *out = text_stream(&result);
    for (const char *match; (match = strstr(text, pattern)); text = match + strlen(pattern))
        fprintf(out, "%.*s%s", (int)(match - text), text, replacement);
    fputs(text, out);
    fclose(out);
    return result.data;
}

FILE *text_stream(Bytes *bytes)
{
    return memory_require(open_memstream(&bytes->data, &bytes->size));
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

int text_find(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && text_equal(names[i], name))
            return (int)i;
    return -1;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

Phrase text_launches(size_t count)
{
    return phrase("%zu launch%s", count, count == 1 ? "" : "es");
}
