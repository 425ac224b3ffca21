#include "cli/measure.h"

#include "analysis/judge.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/process.h"
#include "cli/progress.h"
#include "results/store.h"

#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_US = 2000
};

char *measure_expand_path(const char *pattern, const Setup *setup)
{
    Phrase host = phrase("%s", setup->host);
    escape_file_name(host.text);
    Phrase device =
        setup->predicted ? phrase("model") : value_text(setup->device.index, UNIT_COUNT);
    AUTO_FREE char *partial = text_replace(pattern, "{host}", host.text);
    return text_replace(partial, "{device}", device.text);
}

static bool has_blanks(const char *pattern)
{
    return strstr(pattern, "{host}") || strstr(pattern, "{device}");
}

/* A folder named after the host or device cannot have been made beforehand. */
static bool prepare_output(const Options *options, const char *pattern, const char *path,
                           Error *error)
{
    const char *inputs[] = {options->model, options->allow, options->from};
    if (!output_check_spares(path, inputs, COUNT_OF(inputs), error))
        return false;
    AUTO_FREE char *folder = text_copy(path);
    return !has_blanks(pattern) ||
           (file_make_folders(dirname(folder), error) && output_check_writable(path, error));
}

static bool holds_complete_run(const char *path)
{
    Results old;
    Error ignored = {0};
    if (file_is_special(path) || !results_load(path, &old, &ignored))
        return false;
    bool complete = old.complete;
    results_release(&old);
    return complete;
}

static Status save(const Results *results, const char *path)
{
    /* Without .json at its end, a fleet's folder does not hold the device twice. */
    AUTO_FREE char *beside = text_format("%s.incomplete", path);
    if (!results->complete && holds_complete_run(path)) {
        status_say("%s keeps its earlier, complete run", path);
        path = beside;
    }
    Error error = {0};
    if (!results_save(results, path, &error))
        return status_report(&error);
    status_say("saved %s%s", path, results->complete ? "" : " (incomplete)");
    return STATUS_FINE;
}

/* The results count only if their set-up was filled in. */
static bool was_run(const Results *results)
{
    return results->setup.device.capability != 0;
}

static Status measure_one(const Assignment *assignment, const Options *options, Results *results)
{
    Error error = {0};
    Backend *backend = assignment->open(options, &error);
    if (!backend)
        return status_report(&error);
    const char *pattern = assignment->output;
    AUTO_FREE char *path = pattern ? measure_expand_path(pattern, &backend->setup) : NULL;
    bool measured = (!path || prepare_output(options, pattern, path, &error)) &&
                    assignment->measure(options, backend, results, &error);
    if (was_run(results))
        judge_name_causes(results);
    if (options->engine.progress)
        progress_clear();
    Status status = measured ? STATUS_FINE : status_report(&error);
    if (status == STATUS_USAGE)
        results_release(results);
    else if (path && was_run(results))
        status = status_worse(status, save(results, path));
    backend_close(backend);
    return status;
}

/* One device's process, and the file in memory through which its results come back. */
typedef struct {
    pid_t pid;
    int parcel;
} Runner;

static Runner start_runner(const Assignment *assignment, const Device *device)
{
    Runner runner = {.parcel = memfd_create("results", MFD_CLOEXEC)};
    runner.pid = runner.parcel < 0 ? -1 : process_fork();
    if (runner.pid != 0)
        return runner;

    Options options = *assignment->options;
    Phrase index = value_text(device->index, UNIT_COUNT);
    options.gpu.device = index.text;
    Results results = {0};
    status_set_subject(phrase("device %s: ", index.text).text);
    Status status = measure_one(assignment, &options, &results);
    if (was_run(&results))
        json_dumpfd(results_to_json(&results), runner.parcel, JSON_COMPACT);
    _exit((int)status);
}

/* A runner's own waits are all bounded, so this one is too. */
static Status await_runner(const Runner *runners, size_t index, size_t count)
{
    int status = 0;
    pid_t ended = runners[index].pid > 0 ? 0 : -1;
    for (bool told = false; ended == 0; usleep(POLL_US)) {
        Error ignored = {0};
        bool tell = !told && !interrupt_check(&ignored);
        for (size_t i = index; tell && i < count; i++)
            if (runners[i].pid > 0)
                kill(runners[i].pid, SIGTERM);
        told = told || tell;
        ended = waitpid(runners[index].pid, &status, WNOHANG);
    }
    if (ended > 0 && WIFEXITED(status) && WEXITSTATUS(status) <= STATUS_UNMEASURED)
        return (Status)WEXITSTATUS(status);
    status_say("device %zu: its process could not start, or was killed", index);
    return STATUS_UNMEASURED;
}

static void collect_parcel(int parcel, Measurements *measurements)
{
    Results results;
    Error error = {0};
    if (lseek(parcel, 0, SEEK_END) > 0) {
        if (results_load(phrase("/proc/self/fd/%d", parcel).text, &results, &error))
            *ARRAY_PUSH(measurements->list, measurements->count) = results;
        else
            measurements->status = status_worse(measurements->status, status_report(&error));
    }
    close(parcel);
}

static void measure_all(const Assignment *assignment, Measurements *measurements)
{
    AUTO_FREE Device *devices = NULL;
    size_t count;
    Error error = {0};
    if (!gpu_list(&devices, &count, &error)) {
        measurements->status = status_report(&error);
        return;
    }
    AUTO_FREE Runner *runners = memory_zeroed(count, sizeof *runners);
    for (size_t i = 0; i < count; i++)
        runners[i] = start_runner(assignment, &devices[i]);
    for (size_t i = 0; i < count; i++) {
        measurements->status = status_worse(measurements->status, await_runner(runners, i, count));
        collect_parcel(runners[i].parcel, measurements);
    }
    /* One device's bad baseline must not hide what the others found. */
    if (measurements->status == STATUS_USAGE && measurements->count > 0)
        measurements->status = STATUS_UNMEASURED;
}

bool measure_wants_all(const Options *options)
{
    return options->gpu.device && text_equal(options->gpu.device, "all");
}

static bool check_output(const Assignment *assignment, Error *error)
{
    const char *pattern = assignment->output;
    if (pattern && measure_wants_all(assignment->options) && !strstr(pattern, "{device}"))
        return FAIL_INPUT(error, "with --device all, -o needs {device} in it, or each GPU would "
                                 "overwrite the others");
    return !pattern || has_blanks(pattern) || output_check_writable(pattern, error);
}

Measurements measure_devices(const Assignment *assignment)
{
    Measurements measurements = {.all_devices = measure_wants_all(assignment->options)};
    Error error = {0};
    interrupt_catch();
    if (!check_output(assignment, &error)) {
        measurements.status = status_report(&error);
    } else if (measurements.all_devices) {
        measure_all(assignment, &measurements);
    } else {
        Options options = *assignment->options;
        options.engine.progress = progress_show;
        Results results = {0};
        measurements.status = measure_one(assignment, &options, &results);
        if (was_run(&results))
            *ARRAY_PUSH(measurements.list, measurements.count) = results;
        else
            results_release(&results);
    }
    interrupt_release();
    return measurements;
}

void measurements_release(Measurements *measurements)
{
    for (size_t i = 0; i < measurements->count; i++)
        results_release(&measurements->list[i]);
    free(measurements->list);
}

bool measure_probes(const Options *options, Backend *backend, Results *results, Error *error)
{
    probes_plan(results, &backend->setup, options->depth, options->words, options->word_count);
    return engine_run(results, backend, &options->engine, error);
}
