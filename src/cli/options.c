#include "cli/options.h"

#include "base/escape.h"
#include "base/memory.h"
#include "cli/flag.h"
#include "launch/flags.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    PASTE_WIDTH = 80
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

static error_t take_flag(int key, char *argument, struct argp_state *state)
{
    const Parse *parse = state->input;
    Error error = {0};
    if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if (!flag_take(parse->command, key, argument, parse->options, &error))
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

/* argp echoes a bad flag as it was typed. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size)
{
    AUTO_FREE char *text = text_format("%.*s", (int)size, bytes);
    AUTO_FREE char *safe = escape_copy_lines(text);
    fputs(safe, out);
    return (ssize_t)size;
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
    Phrase formats = flag_format_list(command->formats);
    AUTO_FREE struct argp_option *flags = gather_flags(command, formats.text);
    struct argp parser = {flags, take_flag, command->arguments, command->help};
    int first_word;
    argp_err_exit_status = STATUS_USAGE;
    FILE *messages = stderr;
    stderr =
        memory_require(fopencookie(messages, "w", (cookie_io_functions_t){.write = write_escaped}));
    argp_parse(&parser, argc, argv, command->runs_program ? ARGP_IN_ORDER : 0, &first_word,
               &(Parse){command, options});
    fclose(stderr);
    stderr = messages;
    options->words = (const char *const *)argv + first_word;
    options->word_count = (size_t)(argc - first_word);

    Error error = {0};
    if (!check_together(command, options, &error))
        exit((int)status_report(&error));
}
