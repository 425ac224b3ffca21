#include "cli/baseline.h"

#include "analysis/pairing.h"
#include "analysis/recheck.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/show.h"
#include "cli/target.h"
#include "plots/changes.h"
#include "plots/overlay.h"
#include "results/store.h"

#include <string.h>
#include <unistd.h>

/* The baseline of this set-up's device, cut down to the probes that were asked for. */
static bool load_baseline(const Options *options, const Setup *setup, Results *baseline,
                          Error *error)
{
    AUTO_FREE char *path = measure_expand_path(options->baseline, setup);
    if (file_is_special(path))
        return FAIL_INPUT(
            error,
            "%s is a pipe or a device; a baseline is read more than once, so it must be a file",
            path);
    if (!results_load(path, baseline, error))
        return false;
    for (size_t i = 0; i < options->word_count; i++) {
        if (!results_have_probe(baseline, options->words[i])) {
            results_release(baseline);
            return FAIL_INPUT(error, "%s has no probe named '%s'", path, options->words[i]);
        }
    }
    if (options->word_count)
        results_keep(baseline, options->words, options->word_count);
    return true;
}

/* As much of the set-up as names the baseline. Only the driver can turn a UUID into an index. */
static bool identify(const Options *options, Setup *setup, Error *error)
{
    const char *device = options->gpu.device ? options->gpu.device : "0";
    *setup = setup_blank();
    setup->predicted = options->model != NULL;
    Error not_an_index = {0};
    if (value_parse(device, UNIT_COUNT, &setup->device.index, &not_an_index) ||
        !strstr(options->baseline, "{device}"))
        return true;
    Backend *backend = target_open(options, error);
    if (!backend)
        return false;
    *setup = backend->setup;
    backend_close(backend);
    return true;
}

static bool check_spared(const Options *options, const Setup *setup, Error *error)
{
    AUTO_FREE char *baseline = measure_expand_path(options->baseline, setup);
    AUTO_FREE char *output = measure_expand_path(options->output, setup);
    return output_check_spares(output, (const char *[]){baseline}, 1, error);
}

static Backend *open_like_baseline(const Options *options, Error *error)
{
    Setup setup;
    Results baseline;
    if (!identify(options, &setup, error) || !check_spared(options, &setup, error) ||
        !load_baseline(options, &setup, &baseline, error))
        return NULL;
    Options alike = *options;
    if (alike.gpu.api == API_DEFAULT)
        alike.gpu.api = baseline.setup.api;
    if (alike.gpu.route == ROUTE_DEFAULT)
        alike.gpu.route = baseline.setup.route;
    alike.gpu.ptx_isa = baseline.setup.ptx_isa;
    results_release(&baseline);
    Backend *backend = target_open(&alike, error);
    if (!backend && error->kind == ERROR_UNAVAILABLE)
        error_prefix(error, "cannot repeat the baseline (%s, %s API)", route_names[alike.gpu.route],
                     api_names[alike.gpu.api]);
    return backend;
}

static bool repeat_baseline(const Options *options, Backend *backend, Results *results,
                            Error *error)
{
    Results baseline;
    if (!load_baseline(options, &backend->setup, &baseline, error))
        return false;
    results_copy_plan(results, &baseline);
    bool repeated = engine_run(results, backend, &options->engine, error) &&
                    recheck_changes(&baseline, results, backend, error);
    results_release(&baseline);
    return repeated;
}

/* A GPU that no longer shows up has a baseline, but no run. */
static void add_vanished(const Options *options, const Measurements *measurements, Changes *changes)
{
    Setup setup = setup_blank();
    for (setup.device.index = 0; setup.device.index < DEVICE_LIMIT; setup.device.index++) {
        AUTO_FREE char *path = measure_expand_path(options->baseline, &setup);
        bool was_run = false;
        for (size_t i = 0; i < measurements->count; i++)
            was_run = was_run || measurements->list[i].setup.device.index == setup.device.index;
        if (!was_run && access(path, F_OK) == 0)
            changes_add_unpaired(changes, pairing_device_name(&setup).text, path, false);
    }
}

static Status report(const Options *options, const Measurements *measurements, Waivers *waivers)
{
    AUTO_FREE Results *baselines = memory_zeroed(measurements->count, sizeof *baselines);
    AUTO_FREE Overlay *overlays = memory_zeroed(measurements->count, sizeof *overlays);
    Changes changes = {waivers, options->strict, .of_one_pair = !measurements->all_devices};
    Document document = {.title = phrase("shmoo run --baseline")};
    show_unmeasured(measurements, &document);
    Status status = measurements->status == STATUS_USAGE ? STATUS_USAGE : STATUS_FINE;
    for (size_t i = 0; i < measurements->count; i++) {
        const Results *new = &measurements->list[i];
        Error error = {0};
        if (!load_baseline(options, &new->setup, &baselines[i], &error)) {
            status = status_worse(status, status_report(&error));
            continue;
        }
        AUTO_FREE char *old_path = measure_expand_path(options->baseline, &new->setup);
        AUTO_FREE char *new_path = measure_expand_path(options->output, &new->setup);
        changes_add(&changes, diff_results(&baselines[i], new), old_path, new_path, "");
        for (size_t note = 0; note < new->note_count; note++)
            document_add_line(&document,
                              phrase("Note from %s", pairing_device_name(&new->setup).text).text,
                              SECTION_LINES, new->notes[note]);
        overlays[i] = (Overlay){&baselines[i], new, sides_of(&baselines[i], new)};
        if (document.pictures.count == 0)
            overlay_add_pictures(&document.pictures, &overlays[i]);
    }
    if (measurements->all_devices && strstr(options->baseline, "{device}"))
        add_vanished(options, measurements, &changes);
    changes_finish(&changes, &document);
    status = status_worse(status, show_conclusion(&document, options, NULL));
    for (size_t i = 0; i < measurements->count; i++)
        results_release(&baselines[i]);
    return status;
}

Status baseline_run(const Options *given, const char *default_output)
{
    Options options = *given;
    /* The baseline may well be what the last plain run saved. */
    AUTO_FREE char *beside = text_replace(default_output, ".json", ".new.json");
    bool collides = text_equal(options.baseline, default_output) ||
                    file_is_same(options.baseline, default_output);
    if (!options.output)
        options.output = collides ? beside : default_output;

    Error error = {0};
    Waivers waivers;
    if (options.depth != DEPTH_NORMAL)
        error_set(&error, ERROR_INPUT,
                  "--baseline repeats the baseline's own sweeps, so it takes no --quick or --full");
    if (!waivers_load(options.allow, &waivers, &error) || error.kind != ERROR_NONE) {
        waivers_release(&waivers);
        return status_report(&error);
    }
    Measurements measurements = measure_devices(
        &(Assignment){&options, options.output, open_like_baseline, repeat_baseline});
    bool refused = measurements.status == STATUS_USAGE && measurements.count == 0;
    Status status = refused ? STATUS_USAGE : report(&options, &measurements, &waivers);
    measurements_release(&measurements);
    waivers_release(&waivers);
    return status;
}
