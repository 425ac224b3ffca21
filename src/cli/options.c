#include "cli/options.h"

#include "base/memory.h"
#include "launch/flags.h"

#include <ctype.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PASTE_WIDTH = 80,
    LONGEST_TIMEOUT_S = 86400
};

const char *const format_names[FORMAT_COUNT] = {"ascii",   "json", "csv", "junit", "html",
                                                "gnuplot", "png",  "svg", "pdf"};

static const struct {
    FlagGroup group;
    struct argp_option flag;
} shared_flags[] = {
    {GROUP_DEPTH, {"quick", KEY_QUICK, NULL, 0, "Only the edges that are cheap to find", 1}},
    {GROUP_DEPTH, {"full", KEY_FULL, NULL, 0, "Also what takes much GPU time or memory", 1}},
    {GROUP_WAIVERS, {"allow", KEY_ALLOW, "FILE", 0, "Waive the known changes listed in FILE", 1}},
    {GROUP_WAIVERS, {"strict", KEY_STRICT, NULL, 0, "Fail on gained ground too", 1}},
    {GROUP_LAUNCH, {.doc = "The launch (what is not given is as small as it can be):", .group = 2}},
    {GROUP_FROM,
     {"from", KEY_FROM, "FILE", 0,
      "Take the kernel's needs from a build log (- for a pipe), a binary or PTX", 2}},
    {GROUP_FROM,
     {"kernel", KEY_KERNEL, "NAME", 0, "Which of its kernels; a part of the name will do", 2}},
    {GROUP_TOOLCHAIN, {.doc = "Where and how:", .group = 3}},
    {GROUP_TOOLCHAIN, {"api", KEY_API, "runtime|driver", 0, "The API that launches", 3}},
    {GROUP_TOOLCHAIN,
     {"compiler", KEY_COMPILER, "nvcc|jit", 0, "The route that builds kernels", 3}},
    {GROUP_DEVICE,
     {"device", KEY_DEVICE, "INDEX|UUID|all", 0, "The GPU to measure (default 0)", 3}},
    {GROUP_DEVICE,
     {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Give up on a launch after this (default 15)", 3}},
    {GROUP_DEVICE, {"shuffle", KEY_SHUFFLE, "SEED", 0, "Try cells in a random order", 3}},
    {GROUP_MODEL,
     {"model", KEY_MODEL, "MODEL", 0,
      "Predict instead of measuring: sm_86, 8.6, a GPU's name or a results file", 3}},
    {GROUP_MODEL, {"sms", KEY_SMS, "N", 0, "The model's number of SMs", 3}},
    {GROUP_ASCII,
     {"symbols", KEY_SYMBOLS, "pF", 0, "Draw passes and failures with these two letters", 4}},
    {GROUP_ASCII,
     {"width", KEY_WIDTH, "N", 0, "Columns for an ASCII plot (default: the terminal's, or 80)", 4}},
};

typedef struct {
    const Subcommand *command;
    Options *options;
} Parse;

static Phrase format_list(unsigned formats)
{
    Phrase list = {""};
    for (int format = 0; format < FORMAT_COUNT; format++)
        if (formats >> format & 1)
            list = phrase("%s%s%s", list.text, *list.text ? "|" : "", format_names[format]);
    return list;
}

static bool parse_format(const Parse *parse, const char *name, Error *error)
{
    int format =
        text_equal(name, "text") ? FORMAT_TEXT : text_find(format_names, FORMAT_COUNT, name);
    if (format < 0 || !(parse->command->formats >> format & 1))
        return FAIL_INPUT(error, "--format: %s has no format '%s'; choose from %s",
                          parse->command->name, name, format_list(parse->command->formats).text);
    parse->options->format = (Format)format;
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

static bool take_file_flag(const Parse *parse, int key, const char *argument, Error *error)
{
    Options *options = parse->options;
    switch (key) {
    case KEY_FORMAT:
        parse_format(parse, argument, error);
        return true;
    case 'o':
        options->output = argument;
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

static error_t take_flag(int key, char *argument, struct argp_state *state)
{
    const Parse *parse = state->input;
    Options *options = parse->options;
    Error error = {0};
    size_t launch_flag = (size_t)key - KEY_FIRST_LAUNCH_FLAG;
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if (launch_flag < launch_flag_count)
        flags_apply(&launch_flags[launch_flag], argument, &options->launch, &error);
    else if (!take_measuring_flag(options, key, argument, &error) &&
             !take_file_flag(parse, key, argument, &error))
        return ARGP_ERR_UNKNOWN;
    if (error.kind != ERROR_NONE)
        exit((int)status_report(&error));
    return 0;
}

static struct argp_option *gather_flags(const Subcommand *command, const char *formats)
{
    struct argp_option *flags = NULL;
    size_t count = 0;
    for (const struct argp_option *own = command->own_flags; own && own->key; own++)
        *ARRAY_PUSH(flags, count) = *own;
    for (size_t i = 0; i < COUNT_OF(shared_flags); i++)
        if (command->groups & shared_flags[i].group)
            *ARRAY_PUSH(flags, count) = shared_flags[i].flag;
    for (size_t i = 0; (command->groups & GROUP_LAUNCH) && i < launch_flag_count; i++) {
        const LaunchFlag *flag = &launch_flags[i];
        *ARRAY_PUSH(flags, count) = (struct argp_option){
            flag->name, KEY_FIRST_LAUNCH_FLAG + (int)i, flag->argument, 0, flag->help, 2};
    }
    *ARRAY_PUSH(flags, count) = (struct argp_option){.doc = "Output:", .group = 4};
    *ARRAY_PUSH(flags, count) = (struct argp_option){"format", KEY_FORMAT, "FORMAT", 0, formats, 4};
    *ARRAY_PUSH(flags, count) = (struct argp_option){NULL, 'h', NULL, OPTION_HIDDEN, NULL, 4};
    (void)ARRAY_PUSH(flags, count);
    return flags;
}

static AsciiStyle style_for_stdout(void)
{
    struct winsize window;
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    return (AsciiStyle){.width = sized ? window.ws_col : PASTE_WIDTH,
                        .colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                                  !(terminal && text_equal(terminal, "dumb"))};
}

static bool check_together(const Subcommand *command, const Options *options, Error *error)
{
    if (!command->arguments && options->word_count)
        return FAIL_INPUT(error, "%s takes only flags, not '%s'", command->name, options->words[0]);
    if ((command->groups & GROUP_FROM) && options->kernel && !options->from)
        return FAIL_INPUT(error, "--kernel goes with --from");
    if (options->from && options->gpu.device && text_equal(options->gpu.device, "all"))
        return FAIL_INPUT(error, "--from takes one device, not all");
    if (options->model && options->gpu.device)
        return FAIL_INPUT(error, "--device measures and --model predicts; give one of them");
    return options->model || options->sms == UNKNOWN ||
           FAIL_INPUT(error, "--sms goes with --model");
}

void options_parse(const Subcommand *command, int argc, char **argv, Options *options)
{
    *options = (Options){
        .launch = launch_smallest(),
        .gpu = {NULL, API_DEFAULT, ROUTE_DEFAULT, UNKNOWN, DEFAULT_TIMEOUT_MS},
        .sms = UNKNOWN,
        .depth = DEPTH_NORMAL,
        .ascii = style_for_stdout(),
    };
    static Phrase program;
    program = phrase("shmoo %s", command->name);
    argv[0] = program.text;
    Phrase formats = format_list(command->formats);
    AUTO_FREE struct argp_option *flags = gather_flags(command, formats.text);
    struct argp parser = {flags, take_flag, command->arguments, command->help};
    int first_word;
    argp_err_exit_status = STATUS_USAGE;
    argp_parse(&parser, argc, argv, command->runs_program ? ARGP_IN_ORDER : 0, &first_word,
               &(Parse){command, options});
    options->words = (const char *const *)argv + first_word;
    options->word_count = (size_t)(argc - first_word);

    Error error = {0};
    if (!check_together(command, options, &error))
        exit((int)status_report(&error));
}
