#include "base/memory.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "cli/target.h"
#include "results/store.h"
#include "verify/datasheet.h"
#include "verify/overview.h"
#include "verify/verdict_rows.h"

static bool load_file(const Options *options, Measurements *measurements, Error *error)
{
    const GpuOptions *gpu = &options->gpu;
    if (options->word_count > 1)
        return FAIL_INPUT(error, "verify takes one file; 'shmoo diff' compares several");
    if (options->model || options->output || gpu->device || gpu->api != API_DEFAULT ||
        gpu->route != ROUTE_DEFAULT || options->depth != DEPTH_NORMAL)
        return FAIL_INPUT(
            error,
            "verify either reads a file or measures; with a file, give only --format and --expect");
    Results results;
    if (!results_load(options->words[0], &results, error))
        return false;
    *ARRAY_PUSH(measurements->list, measurements->count) = results;
    return true;
}

/* One device gets its limits in the summary, and several get a line each. */
static json_t *add_devices(Document *document, const Measurements *measurements, json_t *rows)
{
    json_t *devices = json_array();
    Overview *overview = &document->overview;
    if (measurements->count > 1) {
        *overview = (Overview){{"l"}, {"lll"}, {"l"}};
        table_add_format(&overview->opening, "%zu devices were verified.", measurements->count);
        TABLE_ROW(&overview->table, "device", "GPU", "result");
    }
    FOR_EACH (results, measurements->list, measurements->count) {
        const Setup *setup = &results->setup;
        Verification verification = verify_results(results);
        datasheet_add_setup(document, setup, setup_headline(setup).text);
        json_array_append_new(devices,
                              datasheet_add_verification(document, results, &verification));
        verdict_rows_add_device(rows, &verification, setup);
        if (measurements->count > 1)
            TABLE_ROW(&overview->table, setup_device_name(setup).text, setup->device.name,
                      verdict_name(verification.conclusion));
        else
            *overview = overview_of_verification(&verification, setup);
        verification_release(&verification);
    }
    return devices;
}

static Status report(const Measurements *measurements, const Options *options)
{
    Document document = {.title = phrase("shmoo verify")};
    show_unmeasured(measurements, &document);
    HealthCheck health = {&options->expectations, .unmeasured = measurements_lost(measurements)};
    FOR_EACH (results, measurements->list, measurements->count)
        health_check_device(&health, &results->setup);
    json_t *expectations = health_check_conclude(&health, &document);
    health_check_release(&health);
    json_t *rows = json_array();
    verdict_rows_add_cases(rows, &document);
    json_t *devices = add_devices(&document, measurements, rows);
    verdict_rows_add_result(rows, document.conclusion);
    document.rows = verdict_rows_of(rows);
    if (measurements->count == 1 && !measurements->all_devices) {
        document.json = json_incref(json_array_get(devices, 0));
        json_decref(devices);
    } else {
        document.json = json_pack("{so}", "devices", devices);
    }
    json_object_set_new(document.json, "expectations", expectations);
    json_object_set_new(document.json, "result", json_string(verdict_name(document.conclusion)));
    Status status = show_conclusion(&document, options, NULL);
    json_decref(rows);
    return status;
}

static Status run(const Options *options, Error *error)
{
    Measurements measurements = {0};
    if (options->word_count == 0)
        measurements =
            measure_devices(&(Assignment){options, options->output, target_open, measure_probes});
    else if (!load_file(options, &measurements, error))
        return status_report(error);
    Status status =
        measurements.status == STATUS_USAGE ? STATUS_USAGE : report(&measurements, options);
    measurements_release(&measurements);
    return status;
}

const Subcommand verify_command = {
    .name = "verify",
    .summary = "compare a GPU with its documented and reported limits",
    .arguments = "[FILE]",
    .help =
        "Measure a GPU, or read a results file, and show each limit as documented, as reported by "
        "the driver and as measured. The text ends with Result = PASS, FAIL or INCOMPLETE."
        "\vExample: shmoo verify --quick --device all",
    .own_flags = (const CommandFlag[]){{"output", "FILE", INTO(output, output), HELP_OUTPUT,
                                        "Also save the measured results here", 'o'},
                                       {0}},
    .groups = GROUP_DEPTH | GROUP_EXPECT | GROUP_TOOLCHAIN | GROUP_DEVICE | GROUP_MODEL,
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(JUNIT),
    .run = run,
};
