#include "base/json.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

json_t *json_number_or_null(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    AUTO_FREE char *mended = string ? NULL : escape_copy_lines(text);
    return string ? string : json_string(mended);
}

json_t *json_real_or_null(double value)
{
    if (isnan(value))
        return json_null();
    return value == round(value) ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_text_or_null(const char *text)
{
    return *text ? json_text(text) : json_null();
}

json_t *json_of_texts(const TextList *texts)
{
    json_t *list = json_array();
    FOR_EACH (text, texts->list, texts->count)
        json_array_append_new(list, json_text(*text));
    return list;
}

json_t *json_keyword(const char *words)
{
    AUTO_FREE char *keyword = text_replace(words, " ", "-");
    return json_text(keyword);
}

json_t *json_of_fields(const JsonField *fields, size_t count)
{
    json_t *object = json_object();
    FOR_EACH (field, fields, count)
        json_object_set_new(object, field->key, field->value);
    return object;
}

void json_print_new(json_t *document, FILE *out)
{
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(document);
}

bool json_read(json_t *object, Error *error, const char *format, ...)
{
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    int status = json_vunpack_ex(object, &problem, 0, format, arguments);
    va_end(arguments);
    return status == 0 || FAIL_INPUT(error, "%s", problem.text);
}

const char *json_text_at(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool json_read_number(json_t *object, const char *key, int64_t smallest, int64_t largest,
                      int64_t *value, Error *error)
{
    json_t *number = json_object_get(object, key);
    *value = UNKNOWN;
    if (!number || json_is_null(number))
        return true;
    *value = json_integer_value(number);
    return (json_is_integer(number) && *value >= smallest && *value <= largest) ||
           FAIL_INPUT(error, "%s is not a whole number from %" PRId64 " to %" PRId64, key, smallest,
                      largest);
}

bool json_read_name(json_t *object, const char *key, const char *const *names, size_t count,
                    int *index, Error *error)
{
    json_t *value = json_object_get(object, key);
    const char *name = !value || json_is_null(value) ? "" : json_string_value(value);
    *index = name ? text_find(names, count, name) : -1;
    return *index >= 0 || FAIL_UNKNOWN(error, "unknown %s '%s'", key, name ? name : "(not text)");
}
