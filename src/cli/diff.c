#include "analysis/fleet.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/output.h"
#include "cli/commands.h"
#include "cli/show.h"
#include "plots/changes.h"
#include "plots/composite.h"
#include "plots/overlay.h"
#include "results/store.h"

/* What the document's pictures are painted from. */
typedef struct {
    Changes changes;
    Results old, new;
    Overlay overlay;
    Paths paths[2];
    Fleet fleet;
    Document document;
} Comparison;

/* Keeps the first pair that differs, to draw it. */
static bool compare_pair(Comparison *comparison, const char *old_path, const char *new_path,
                         Error *error)
{
    Results old;
    Results new = {0};
    bool loaded = results_load(old_path, &old, error) && results_load(new_path, &new, error);
    if (loaded)
        changes_add(&comparison->changes, diff_results(&old, &new), old_path, new_path, "");
    if (loaded && comparison->document.pictures.count == 0) {
        results_release(&comparison->old);
        results_release(&comparison->new);
        comparison->old = old;
        comparison->new = new;
        comparison->overlay = (Overlay){&comparison->old, &comparison->new, sides_of(&old, &new)};
        overlay_add_pictures(&comparison->document.pictures, &comparison->overlay);
        return true;
    }
    results_release(&old);
    results_release(&new);
    return loaded;
}

static bool compare_folders(Comparison *comparison, const char *const *folders, Error *error)
{
    Paths *paths = comparison->paths;
    Pair *pairs = NULL;
    size_t count = 0;
    bool compared = paths_add(&paths[0], folders[0], error) &&
                    paths_add(&paths[1], folders[1], error) &&
                    pairs_make(&paths[0], &paths[1], &pairs, &count, error);
    for (size_t i = 0; compared && i < count; i++) {
        const Pair *pair = &pairs[i];
        if (pair->old && pair->new)
            compared = compare_pair(comparison, pair->old, pair->new, error);
        else
            changes_add_unpaired(&comparison->changes, pair->device,
                                 pair->new ? pair->new : pair->old, pair->new != NULL);
    }
    pairs_release(pairs, count);
    return compared;
}

static void add_fleet_member(void *changes, const GpuKind *kind, const char *path, Diff diff)
{
    AUTO_FREE char *against = text_format("%zu x %s, against %s", kind->device_count,
                                          kind->name.text, kind->reference_path);
    changes_add(changes, diff, kind->reference_path, path, against);
}

/* A GPU that has lost SMs is a kind of its own, and so agrees only with itself. */
static void note_lone_devices(const Fleet *fleet, Document *document)
{
    Table table = {.alignment = "ll"};
    for (const GpuKind *kind = fleet->kinds; kind < fleet->kinds + fleet->kind_count; kind++)
        if (kind->device_count == 1)
            TABLE_ROW(&table, kind->name.text, kind->reference_path);
    document_add_section(document, "Not compared: the only one of its kind", SECTION_FACTS, table);
}

static bool compare_fleet(Comparison *comparison, const Options *options, Error *error)
{
    for (size_t i = 0; i < options->word_count; i++)
        if (!paths_add(comparison->paths, options->words[i], error))
            return false;
    /* Among equals, one that allows more is as odd as one that allows less. */
    comparison->changes.strict = true;
    if (!fleet_compare(comparison->paths, &comparison->fleet, add_fleet_member,
                       &comparison->changes, error))
        return false;
    note_lone_devices(&comparison->fleet, &comparison->document);
    composite_add_pictures(&comparison->document.pictures, &comparison->fleet);
    return true;
}

static bool compare(Comparison *comparison, const Options *options, Error *error)
{
    const char *const *words = options->words;
    if (options->word_count == 0 || (options->word_count == 1 && !file_is_folder(words[0])))
        return FAIL_INPUT(
            error, "diff needs two files, two folders, or a fleet: one folder or many files");
    if (options->word_count != 2)
        return compare_fleet(comparison, options, error);
    if (file_is_folder(words[0]) && file_is_folder(words[1]))
        return compare_folders(comparison, words, error);
    comparison->changes.of_one_pair = true;
    return compare_pair(comparison, words[0], words[1], error);
}

static bool spares_inputs(const Comparison *comparison, const Options *options, Error *error)
{
    const Paths *paths = comparison->paths;
    const char *output = options->output;
    return output_check_spares(output, options->words, options->word_count, error) &&
           output_check_spares(output, &options->allow, 1, error) &&
           output_check_spares(output, (const char *const *)paths[0].list, paths[0].count, error) &&
           output_check_spares(output, (const char *const *)paths[1].list, paths[1].count, error);
}

static Status run(const Options *options)
{
    Error error = {0};
    Waivers waivers;
    Comparison comparison = {.changes = {&waivers, options->strict},
                             .document.title = phrase("shmoo diff")};
    bool compared = waivers_load(options->allow, &waivers, &error) &&
                    compare(&comparison, options, &error) &&
                    spares_inputs(&comparison, options, &error);
    changes_finish(&comparison.changes, &comparison.document);
    if (!compared)
        document_release(&comparison.document);
    Status status = compared ? show_conclusion(&comparison.document, options, options->output)
                             : status_report(&error);
    waivers_release(&waivers);
    results_release(&comparison.old);
    results_release(&comparison.new);
    paths_release(&comparison.paths[0]);
    paths_release(&comparison.paths[1]);
    fleet_release(&comparison.fleet);
    return status;
}

static const struct argp_option flags[] = {
    {"output", 'o', "PATH", 0, "Write here; a folder for pictures of several planes", 4},
    {0},
};

const Subcommand diff_command = {
    .name = "diff",
    .summary = "compare two runs, two folders of runs, or a fleet",
    .arguments = "OLD NEW\nOLDFOLDER NEWFOLDER\nFOLDER\nFILE FILE FILE...",
    .help = "Say what differs in set-up and behaviour. Two folders are paired by recorded host and "
            "device. One folder, or three files or more, are a fleet, whose odd ones out are "
            "named. The text ends with Result = PASS, FAIL or INCOMPLETE."
            "\vExample: shmoo diff before.json after.json --allow known-changes.txt",
    .own_flags = flags,
    .groups = GROUP_WAIVERS | GROUP_ASCII,
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(JUNIT) | FORMAT_BIT(HTML) |
               PICTURE_FORMATS,
    .run = run,
};
