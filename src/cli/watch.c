#include "base/guest.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/process.h"
#include "cli/commands.h"
#include "watch/reporter.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define INJECTION_VARIABLE "CUDA_INJECTION64_PATH"
#define LIBRARY_NAME "libshmoo-watch.so"

/* Beside the program in the build tree, and under its prefix once installed. */
static char *find_library(Error *error)
{
    static const char *const folders[] = {"", "../lib/shmoo/"};
    AUTO_FREE char *own = realpath("/proc/self/exe", NULL);
    for (size_t i = 0; own && i < COUNT_OF(folders); i++) {
        AUTO_FREE char *path =
            text_format("%.*s%s" LIBRARY_NAME, (int)(basename(own) - own), own, folders[i]);
        if (access(path, R_OK) == 0)
            return realpath(path, NULL);
    }
    error_set(error, ERROR_UNAVAILABLE,
              "watch needs " LIBRARY_NAME ", which is neither beside shmoo nor in ../lib/shmoo. It "
              "is built only if the CUDA Toolkit has CUPTI (cupti.h and libcupti.so)");
    return NULL;
}

/* The driver loads one such library, so another tool's is left in place. */
static void inject(Ledger *ledger, const char *library)
{
    const char *taken = getenv(INJECTION_VARIABLE);
    if (taken && *taken) {
        ledger_note_trouble(
            ledger,
            phrase("another profiler is attached: " INJECTION_VARIABLE " is %s", taken).text);
        return;
    }
    setenv(INJECTION_VARIABLE, library, 1);
    ledger_announce(ledger);
}

static int exit_code(const Options *options, const Ledger *ledger, bool reported, int own_code)
{
    if (!options->error_exit_code)
        return own_code;
    if (ledger->failed_launches || ledger->failed_other_calls)
        return (int)options->error_exit_code;
    /* A gate that could not look must not pass. */
    return own_code == 0 && (ledger->troubles || !reported) ? STATUS_UNMEASURED : own_code;
}

static bool check_request(const Options *options, Error *error)
{
    if (!options->word_count)
        return FAIL_INPUT(error, "watch needs a program: shmoo watch -- ./app");
    return output_check_spares(options->log, options->words, options->word_count, error);
}

static Status run(const Options *options, Error *error)
{
    AUTO_FREE char *library = check_request(options, error) ? find_library(error) : NULL;
    Ledger *ledger = library ? ledger_create(error) : NULL;
    Reporter reporter = {options->log, options->format == FORMAT_JSON, status_say};
    if (!ledger || !reporter_start(&reporter, ledger, error))
        return status_report(error);
    inject(ledger, library);

    int status;
    if (!guest_run(options->words, reporter.lifeline, &status, error)) {
        process_kill(reporter.pid);
        return status_report(error);
    }
    bool reported = reporter_finish(&reporter);
    guest_share_death(status);
    /* The program's exit code is none of shmoo's own. */
    exit(exit_code(options, ledger, reported, WEXITSTATUS(status)));
}

const Subcommand watch_command = {
    .name = "watch",
    .summary = "run a program, and explain each of its launches that fails",
    .arguments = "-- PROGRAM [ARG...]",
    .help = "Run an unmodified program. For each launch that fails, checked or not, print the "
            "kernel, its real shape and resources, the callers, the cause and fixes. Reports go to "
            "standard error, and the exit code is the program's."
            "\vExample: shmoo watch -- python train.py",
    .own_flags =
        (const CommandFlag[]){{"log", "FILE", INTO(text, log), HELP_OUTPUT,
                               "Also write the reports to FILE, as JSON Lines"},
                              {"error-exitcode", "N", INTO(count, error_exit_code), HELP_OUTPUT,
                               "Exit with N if a launch failed", .largest = 255},
                              {0}},
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON),
    .runs_program = true,
    .run = run,
};
