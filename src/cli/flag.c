#include "cli/flag.h"

#include "launch/flags.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_TIMEOUT_S = 86400
};

Phrase flag_format_list(unsigned formats)
{
    Phrase list = {""};
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (formats >> format & 1)
            list = phrase("%s%s%s", list.text, *list.text ? "|" : "", format_names[format]);
    return list;
}

static bool parse_format(const Subcommand *command, const char *name, Options *options,
                         Error *error)
{
    int format =
        text_equal(name, "text") ? FORMAT_TEXT : text_find(format_names, FORMAT_COUNT, name);
    if (format < 0 || !(command->formats >> format & 1))
        return FAIL_INPUT(error, "--format: %s has no format '%s'; choose from %s", command->name,
                          name, flag_format_list(command->formats).text);
    options->format = (Format)format;
    return true;
}

static int parse_choice(const char *flag, const char *const *names, const char *name, Error *error)
{
    int index = text_find(names, 2, name);
    if (index < 0)
        error_set(error, ERROR_INPUT, "--%s: '%s' is neither %s nor %s", flag, name, names[0],
                  names[1]);
    return index;
}

static int64_t parse_count(const char *flag, const char *text, int64_t smallest, int64_t largest,
                           Error *error)
{
    int64_t value = 0;
    if (!value_parse(text, UNIT_COUNT, &value, error))
        error_prefix(error, "--%s", flag);
    else if (value < smallest || value > largest)
        error_set(error, ERROR_INPUT, "--%s: %s is not from %s to %s", flag, text,
                  value_text(smallest, UNIT_COUNT).text, value_text(largest, UNIT_COUNT).text);
    return value;
}

static bool check_device(const char *text, Error *error)
{
    bool is_index = *text && !text[strspn(text, "0123456789")];
    bool is_uuid = strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0;
    return is_index || is_uuid || text_equal(text, "all") ||
           FAIL_INPUT(error, "--device: '%s' is not an index, a UUID (GPU-... or MIG-...) or all",
                      text);
}

static bool check_symbols(const char *text, Error *error)
{
    return (strlen(text) == 2 && isprint((unsigned char)text[0]) &&
            isprint((unsigned char)text[1]) && text[0] != text[1]) ||
           FAIL_INPUT(error,
                      "--symbols: give two different characters, pass then fail, such as pF");
}

/* Each of these returns whether the key was one of its own. */
static bool take_measuring_flag(Options *options, int key, const char *argument, Error *error)
{
    switch (key) {
    case KEY_DEVICE:
        check_device(argument, error);
        options->gpu.device = argument;
        return true;
    case KEY_API:
        options->gpu.api = (Api)parse_choice("api", api_names, argument, error);
        return true;
    case KEY_COMPILER:
        options->gpu.route = (Route)parse_choice("compiler", route_names, argument, error);
        return true;
    case KEY_TIMEOUT:
        options->gpu.timeout_ms =
            number_multiply(parse_count("timeout", argument, 1, LONGEST_TIMEOUT_S, error), 1000);
        return true;
    case KEY_SHUFFLE:
        options->engine.shuffles = true;
        options->engine.seed = (uint64_t)parse_count("shuffle", argument, 0, INT64_MAX, error);
        return true;
    case KEY_MODEL:
        if (options->model_count == MODEL_LIMIT)
            error_set(error, ERROR_INPUT, "--model may be given %d times at most", MODEL_LIMIT);
        else
            options->model = options->models[options->model_count++] = argument;
        return true;
    case KEY_SMS:
        options->sms = parse_count("sms", argument, 1, 65536, error);
        return true;
    case KEY_QUICK:
    case KEY_FULL:
        options->depth = key == KEY_QUICK ? DEPTH_QUICK : DEPTH_FULL;
        return true;
    case 'x':
    case 'y':
    case 'z':
        options->ranges[key - 'x'] = argument;
        return true;
    default:
        return false;
    }
}

static bool take_file_flag(Options *options, int key, const char *argument, Error *error)
{
    switch (key) {
    case 'o':
        options->output = text_equal(argument, "-") ? "/dev/stdout" : argument;
        return true;
    case KEY_SYMBOLS:
        check_symbols(argument, error);
        options->ascii.symbols = argument;
        return true;
    case KEY_WIDTH:
        options->ascii.width = (size_t)parse_count("width", argument, 20, 65536, error);
        return true;
    case KEY_FROM:
        options->from = argument;
        options->needs_before_from = options->launch.kernel;
        options->launch.kernel = launch_smallest().kernel;
        return true;
    case KEY_KERNEL:
        options->kernel = argument;
        return true;
    case KEY_BASELINE:
        options->baseline = argument;
        return true;
    case KEY_ALLOW:
        options->allow = argument;
        return true;
    case KEY_LOG:
        options->log = argument;
        return true;
    case KEY_ERROR_EXIT_CODE:
        options->error_exit_code = (int)parse_count("error-exitcode", argument, 0, 255, error);
        return true;
    case KEY_STRICT:
        options->strict = true;
        return true;
    default:
        return false;
    }
}

bool flag_take(const Subcommand *command, int key, const char *argument, Options *options,
               Error *error)
{
    size_t launch_flag = (size_t)key - KEY_FIRST_LAUNCH_FLAG;
    if (launch_flag < launch_flag_count)
        flags_apply(&launch_flags[launch_flag], argument, &options->launch, error);
    else if (key == KEY_FORMAT)
        parse_format(command, argument, options, error);
    else
        return take_measuring_flag(options, key, argument, error) ||
               take_file_flag(options, key, argument, error);
    return true;
}
