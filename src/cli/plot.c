#include "base/output.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "results/store.h"

static bool names_plane(const Results *results, const char *word)
{
    FOR_EACH_PART (sweep, results, PART_SWEEP)
        if (text_equal(label_id(&sweep->label).text, word))
            return true;
    return false;
}

static bool select_parts(Results *results, const Options *options, Error *error)
{
    const char *const *names = options->words + 1;
    size_t count = options->word_count - 1;
    for (size_t i = 0; i < count; i++)
        if (!results_have_probe(results, names[i]) && !names_plane(results, names[i]))
            return FAIL_INPUT(error, "%s has no probe or plane named '%s'", options->words[0],
                              names[i]);
    if (count > 0)
        results_keep(results, names, count);
    return true;
}

static Status run(const Options *options, Error *error)
{
    SCOPED(Results, results) results = {0};
    bool has_file = options->word_count > 0 ||
                    FAIL_INPUT(error, "plot needs a results file, such as shmoo-results.json");
    if (!has_file || !output_check_spares(options->output, options->words, 1, error) ||
        !results_load_measured(options->words[0], &results, error))
        return status_report(error);
    bool drawn = select_parts(&results, options, error) && draw_results(&results, options, error);
    return drawn ? STATUS_FINE : status_report(error);
}

const Subcommand plot_command = {
    .name = "plot",
    .summary = "draw a results file, on any machine",
    .arguments = "FILE [PROBE|PROBE/PLANE...]",
    .help =
        "Draw the planes of a results file, or only those named. HTML is a whole datasheet; "
        "it needs gnuplot, as PNG, SVG and PDF do."
        "\vExample: shmoo plot shmoo-results.json registers/threads --format png -o registers.png",

    .groups = GROUP_ASCII | GROUP_PICTURES,
    .formats =
        FORMAT_BIT(TEXT) | FORMAT_BIT(CSV) | FORMAT_BIT(JSON) | FORMAT_BIT(HTML) | PICTURE_FORMATS,
    .run = run,
};
