/* Conveniences over jansson. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* Takes json_pack()'s arguments. */
#define JSON_APPEND(list, ...) json_array_append_new(list, json_pack(__VA_ARGS__))

/* null for UNKNOWN. */
json_t *json_number_or_null(int64_t value);

/* null for NAN, and an integer where it is one. */
json_t *json_real_or_null(double value);
/* null for the empty string. */
json_t *json_text_or_null(const char *text);

/* Bytes that are no UTF-8 become '?'. */
json_t *json_text(const char *text);

json_t *json_of_texts(const TextList *texts);
/* Words as one keyword: "not tested" is "not-tested". */
json_t *json_keyword(const char *words);

typedef struct {
    const char *key;
    json_t *value;
} JsonField;

/* An object, for when json_pack()'s format would be too long to follow. Takes the values over. */
json_t *json_of_fields(const JsonField *fields, size_t count);

/* Prints an indented document, and takes over the reference. */
void json_print_new(json_t *document, FILE *out);

/* Reads a file of at most `limit_bytes`. The number of values, and so the memory that they take, is
 * limited in proportion. NULL on failure, with a message that names the file. */
json_t *json_parse_file(const char *path, size_t limit_bytes, Error *error);
/* The same for text in memory. The message names no file. */
json_t *json_parse_text(const char *text, size_t limit_bytes, Error *error);

/* json_unpack() with this project's errors. */
bool json_read(json_t *object, Error *error, const char *format, ...);

/* Empty if the member is absent, or no string. */
const char *json_text_at(json_t *object, const char *key);

/* Reads a whole number from `smallest` to `largest`. Absent or null gives UNKNOWN. */
bool json_read_number(json_t *object, const char *key, int64_t smallest, int64_t largest,
                      int64_t *value, Error *error);

/* Reads one of `names` as its index. Absent or null reads as the empty name. */
bool json_read_name(json_t *object, const char *key, const char *const *names, size_t count,
                    int *index, Error *error);
