#include "base/output.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "plots/outcomes.h"
#include "results/store.h"
#include "verify/datasheet.h"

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

static bool write_text(const Results *results, const Options *options, Error *error)
{
    if (!options->output) {
        show_results(stdout, results, options);
        return true;
    }
    Bytes document;
    FILE *out = text_stream(&document);
    show_results(out, results, options);
    fclose(out);
    bool written = show_bytes(document, options->output, error);
    free(document.data);
    return written;
}

/* The page shows the verification's result, but drawing it is no finding. */
static bool write_datasheet(const Results *results, const Options *options, Error *error)
{
    Document document = datasheet_make(results);
    bool written = show_document(&document, options, options->output, error);
    document_release(&document);
    return written;
}

static bool draw(const Results *results, const Options *options, Error *error)
{
    if (options->format == FORMAT_HTML)
        return write_datasheet(results, options, error);
    if (!format_is_picture(options->format))
        return write_text(results, options, error);
    Pictures pictures = outcome_pictures(results);
    bool drawn = show_pictures(&pictures, options, error);
    free(pictures.list);
    return drawn;
}

static Status run(const Options *options, Error *error)
{
    Results results;
    bool has_file = options->word_count > 0 ||
                    FAIL_INPUT(error, "plot needs a results file, such as shmoo-results.json");
    if (!has_file || !output_check_spares(options->output, options->words, 1, error) ||
        !results_load(options->words[0], &results, error))
        return status_report(error);
    bool drawn = select_parts(&results, options, error) && draw(&results, options, error);
    results_release(&results);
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
