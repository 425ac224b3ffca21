/* The command line. Commands choose from shared groups of flags, which all fill one struct. */
#pragma once

#include "cli/status.h"
#include "gpu/gpu.h"
#include "plots/ascii.h"
#include "probes/probe.h"
#include "sweep/engine.h"

#include <argp.h>

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_JUNIT,
    FORMAT_HTML,
    FORMAT_GNUPLOT,
    FORMAT_PNG,
    FORMAT_SVG,
    FORMAT_PDF,
    FORMAT_COUNT,
} Format;

extern const char *const format_names[FORMAT_COUNT];

#define FORMAT_BIT(name) (1U << FORMAT_##name)
#define PICTURE_FORMATS (FORMAT_BIT(GNUPLOT) | FORMAT_BIT(PNG) | FORMAT_BIT(SVG) | FORMAT_BIT(PDF))

static inline bool format_is_picture(Format format)
{
    return PICTURE_FORMATS >> format & 1;
}

typedef enum {
    GROUP_LAUNCH = 1,
    GROUP_TOOLCHAIN = 2,
    GROUP_DEVICE = 4,
    GROUP_MODEL = 8,
    GROUP_DEPTH = 16,
    GROUP_ASCII = 32,
    GROUP_WAIVERS = 64,
    GROUP_FROM = 128,
} FlagGroup;

enum {
    MODEL_LIMIT = 32
};

/* Keys for flags without a letter. A command's own flags take theirs from here too. */
enum {
    KEY_FORMAT = 256,
    KEY_DEVICE,
    KEY_API,
    KEY_COMPILER,
    KEY_TIMEOUT,
    KEY_SHUFFLE,
    KEY_MODEL,
    KEY_SMS,
    KEY_QUICK,
    KEY_FULL,
    KEY_SYMBOLS,
    KEY_WIDTH,
    KEY_BASELINE,
    KEY_ALLOW,
    KEY_STRICT,
    KEY_FROM,
    KEY_KERNEL,
    KEY_LOG,
    KEY_ERROR_EXIT_CODE,
    KEY_FIRST_LAUNCH_FLAG,
};

typedef struct {
    const char *const *words; /* the arguments that are not flags */
    size_t word_count;
    Format format;
    const char *output;
    Launch launch;
    const char *ranges[SWEEP_AXES];
    GpuOptions gpu; /* its device is NULL unless one was given */
    EngineOptions engine;
    const char *from, *kernel;
    KernelNeeds needs_before_from; /* given by flags that --from overrides */
    const char *model;             /* the last of the models */
    const char *models[MODEL_LIMIT];
    size_t model_count;
    int64_t sms;
    Depth depth;
    AsciiStyle ascii;
    const char *baseline;
    const char *allow;
    bool strict;
    const char *log;
    int error_exit_code; /* 0 for none */
} Options;

typedef struct {
    const char *name;
    const char *summary;
    const char *arguments; /* NULL if it takes none */
    const char *help;      /* what follows a \v is printed after the flags */
    const struct argp_option *own_flags;
    unsigned groups;
    unsigned formats;
    bool runs_program; /* so flags after the first other word are that program's */
    Status (*run)(const Options *options);
} Subcommand;

/* `argv[0]` is the command's name. Exits after --help, and after bad usage with one message. */
void options_parse(const Subcommand *command, int argc, char **argv, Options *options);
