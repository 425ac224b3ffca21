#include "base/json.h"

#include "base/escape.h"
#include "base/file.h"

#include <inttypes.h>
#include <math.h>

/* Parsed JSON can take a hundred times the memory of its text, so a limit on the text's size is not
 * enough. These are allowed for each MiB of that limit. */
enum {
    CONTAINERS_PER_MIB = 6250,
    VALUES_PER_MIB = 93750
};

json_t *json_number_or_null(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    AUTO_FREE char *valid = string ? NULL : escape_copy_lines(text);
    return string ? string : json_string(valid);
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

/* Counts brackets and commas outside strings. C++ names have many of both inside. */
static bool check_value_count(const char *text, size_t limit_bytes, Error *error)
{
    size_t containers = 0;
    size_t values = 0;
    bool in_string = false;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && (*at == '{' || *at == '['))
            containers++;
        else if (!in_string && *at == ',')
            values++;
    }
    size_t limit_mib = (limit_bytes + (1 << 20) - 1) >> 20;
    size_t container_limit = limit_mib * CONTAINERS_PER_MIB;
    size_t value_limit = limit_mib * VALUES_PER_MIB;
    return (containers <= container_limit && values <= value_limit) ||
           FAIL_INPUT(error, "it is over the limit of %zu values, or of %zu lists and objects",
                      value_limit, container_limit);
}

static bool fail_to_parse(const char *text, const json_error_t *problem, Error *error)
{
    if (json_error_code(problem) == json_error_premature_end_of_input)
        return FAIL_INPUT(error, "the file is empty or truncated");
    bool is_typeset = problem->position > 0 && (size_t)problem->position <= strlen(text) &&
                      (text[problem->position - 1] & 0x80);
    return FAIL_INPUT(error, "invalid JSON on line %d: %s%s", problem->line, problem->text,
                      is_typeset ? "; is that a no-break space or a curly quote from a web page?"
                                 : "");
}

json_t *json_parse_text(const char *text, size_t limit_bytes, Error *error)
{
    if (!check_value_count(text, limit_bytes, error))
        return NULL;
    json_error_t problem;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        fail_to_parse(text, &problem, error);
    return root;
}

json_t *json_parse_file(const char *path, size_t limit_bytes, Error *error)
{
    AUTO_FREE Bytes text = {0};
    if (!file_read_text(path, limit_bytes, &text, error))
        return NULL;
    json_t *root = json_parse_text(text.data, limit_bytes, error);
    if (!root)
        error_prefix(error, "%s", path);
    return root;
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
