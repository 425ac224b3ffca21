/* Strings, and with them the basics that nearly every file uses: errors, memory and numbers. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A short string returned by value, for use within one expression: printf("%s", f(x).text). It is
 * for shmoo's own words. A path or name of any length goes through text_format(). */
typedef struct {
    char text[256];
} Phrase;

/* Bytes on the heap, followed by a NUL that `size` does not count. */
typedef struct {
    char *data;
    size_t size;
} Bytes;

__attribute__((format(printf, 1, 2))) Phrase phrase(const char *format, ...);

/* Like vsnprintf(), but what is too long loses its middle to "...", so that the cut shows and both
 * ends stay. */
__attribute__((format(printf, 3, 0))) void text_fit(char *buffer, size_t size, const char *format,
                                                    va_list arguments);

/* The caller frees the result. */
__attribute__((format(printf, 1, 0), returns_nonnull)) char *text_vformat(const char *format,
                                                                          va_list arguments);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);
__attribute__((returns_nonnull)) char *text_copy(const char *text);
char *text_replace(const char *text, const char *pattern, const char *replacement);

/* A stream whose contents stand in `bytes` once it is closed. */
__attribute__((returns_nonnull)) FILE *text_stream(Bytes *bytes);

/* Adds to a heap string, which may start as NULL. */
__attribute__((format(printf, 2, 3))) void text_append(char **text, const char *format, ...);

/* Breaks it between words to fit a terminal. Later lines are indented as far as `lead`. */
void text_write_wrapped(FILE *out, const char *lead, const char *text);
void text_write_within(FILE *out, const char *lead, const char *text, int width);

/* Heap strings. It starts zeroed. */
typedef struct {
    char **list;
    size_t count;
} TextList;

/* Takes the string over. */
#define TEXT_LIST_ADD(texts, text) (*ARRAY_PUSH((texts)->list, (texts)->count) = (text))
/* Adds a copy, unless it is there. False if it was. */
bool text_list_add_once(TextList *texts, const char *text);
/* "a, b and 3 more". The caller frees it. */
char *text_list_join(const TextList *texts, size_t most);
void text_list_release(TextList *texts);

bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The index of `name` among `names`, or -1. */
int text_find(const char *const *names, size_t count, const char *name);

/* "s" unless `count` is one. */
const char *text_plural(size_t count);

/* "1 launch" or "2 launches". */
Phrase text_launches(size_t count);
