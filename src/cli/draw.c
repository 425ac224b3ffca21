#include "cli/show.h"

#include "base/memory.h"
#include "plots/outcomes.h"
#include "verify/datasheet.h"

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

bool draw_results(const Results *results, const Options *options, Error *error)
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
