#include "cli/flag_readers.h"

#include "launch/flags.h"

#include <ctype.h>
#include <string.h>

#define MEMBER(type) (*(type *)((char *)options + flag->offset))

Phrase flag_format_list(unsigned formats)
{
    Phrase list = {""};
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (formats >> format & 1)
            list = phrase("%s%s%s", list.text, *list.text ? "|" : "", format_names[format]);
    return list;
}

bool flag_read_text(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    (void)flag, (void)error;
    MEMBER(const char *) = argument;
    return true;
}

bool flag_read_switch(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    (void)flag, (void)argument, (void)error;
    MEMBER(bool) = true;
    return true;
}

bool flag_read_constant(const CommandFlag *flag, const char *argument, Options *options,
                        Error *error)
{
    (void)argument, (void)error;
    MEMBER(int) = (int)flag->smallest;
    return true;
}

bool flag_read_count(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    int64_t *value = &MEMBER(int64_t);
    return value_parse(argument, UNIT_COUNT, value, error) &&
           ((*value >= flag->smallest && *value <= flag->largest) ||
            FAIL_INPUT(error, "%s is not from %ld to %ld", argument, flag->smallest,
                       flag->largest));
}

bool flag_read_seconds(const CommandFlag *flag, const char *argument, Options *options,
                       Error *error)
{
    bool read = flag_read_count(flag, argument, options, error);
    MEMBER(int64_t) = number_multiply(MEMBER(int64_t), 1000);
    return read;
}

bool flag_read_choice(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    MEMBER(int) = text_find(flag->choices, 2, argument);
    return MEMBER(int) >= 0 || FAIL_INPUT(error, "'%s' is neither %s nor %s", argument,
                                          flag->choices[0], flag->choices[1]);
}

bool flag_read_launch(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    return flags_apply(flag->field, argument, &options->launch, error);
}

bool flag_read_output(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    return flag_read_text(flag, text_equal(argument, "-") ? "/dev/stdout" : argument, options,
                          error);
}

bool flag_read_format(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    (void)flag;
    const Subcommand *command = options->command;
    int format = text_equal(argument, "text") ? FORMAT_TEXT
                                              : text_find(format_names, FORMAT_COUNT, argument);
    MEMBER(Format) = (Format)format;
    return (format >= 0 && command->formats >> format & 1) ||
           FAIL_INPUT(error, "%s has no format '%s'; choose from %s", command->name, argument,
                      flag_format_list(command->formats).text);
}

bool flag_read_device(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    (void)flag;
    bool is_index = *argument && !argument[strspn(argument, "0123456789")];
    bool is_uuid = strncasecmp(argument, "GPU-", 4) == 0 || strncasecmp(argument, "MIG-", 4) == 0;
    MEMBER(const char *) = argument;
    return is_index || is_uuid || text_equal(argument, "all") ||
           FAIL_INPUT(error, "'%s' is not an index, a UUID (GPU-... or MIG-...) or all", argument);
}

bool flag_read_symbols(const CommandFlag *flag, const char *argument, Options *options,
                       Error *error)
{
    (void)flag;
    MEMBER(const char *) = argument;
    return (strlen(argument) == 2 && isprint((unsigned char)argument[0]) &&
            isprint((unsigned char)argument[1]) && argument[0] != argument[1]) ||
           FAIL_INPUT(error, "give two different characters, pass then fail, such as pF");
}

bool flag_read_model(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    (void)flag;
    if (options->model_count == MODEL_LIMIT)
        return FAIL_INPUT(error, "it may be given %d times at most", MODEL_LIMIT);
    MEMBER(const char *) = options->models[options->model_count++] = argument;
    return true;
}

bool flag_read_from(const CommandFlag *flag, const char *argument, Options *options, Error *error)
{
    options->needs_before_from = options->launch.kernel;
    options->launch.kernel = launch_smallest().kernel;
    return flag_read_text(flag, argument, options, error);
}
