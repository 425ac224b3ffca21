#include "diff/comparison.h"

#include "base/file.h"
#include "diff/composite.h"
#include "results/store.h"

void comparison_add_runs(Comparison *comparison, Results *older, Results *newer,
                         const char *older_path, const char *newer_path)
{
    device_groups_add(&comparison->groups, diff_results(older, newer), older_path, newer_path, "");
    if (comparison->document.pictures.count == 0) {
        Overlay undrawn = comparison->overlay;
        comparison->overlay = (Overlay){*older, *newer, model_pair_of(older, newer)};
        overlay_add_pictures(&comparison->document.pictures, &comparison->overlay);
        *older = undrawn.older;
        *newer = undrawn.newer;
    }
    results_release(older);
    results_release(newer);
}

static bool compare_pair(Comparison *comparison, const char *older_path, const char *newer_path,
                         Error *error)
{
    Results older;
    Results newer;
    bool loaded =
        results_load(older_path, &older, error) && results_load(newer_path, &newer, error);
    if (loaded)
        comparison_add_runs(comparison, &older, &newer, older_path, newer_path);
    results_release(&older);
    return loaded;
}

static bool compare_folders(Comparison *comparison, const char *const *folders, Error *error)
{
    TextList *paths = comparison->paths;
    AUTO_FREE Pair *pairs = NULL;
    size_t count = 0;
    bool compared = paths_add(&paths[0], folders[0], error) &&
                    paths_add(&paths[1], folders[1], error) &&
                    pairs_make(&paths[0], &paths[1], &pairs, &count, error);
    for (size_t i = 0; compared && i < count; i++) {
        const Pair *pair = &pairs[i];
        if (pair->older && pair->newer)
            compared = compare_pair(comparison, pair->older, pair->newer, error);
        else
            device_groups_add_unpaired(&comparison->groups, pair->device.text, pair->older,
                                       pair->newer);
    }

    return compared;
}

static void add_fleet_member(void *groups, const GpuKind *kind, const char *path, Diff diff)
{
    AUTO_FREE char *against = text_format("%zu x %s, against %s", kind->device_count,
                                          kind->name.text, kind->reference_path);
    device_groups_add(groups, diff, kind->reference_path, path, against);
}

/* A GPU that has lost SMs is a kind of its own, and so agrees only with itself. */
static void note_lone_devices(const Fleet *fleet, Document *document)
{
    Table table = {.alignment = "ll"};
    FOR_EACH (kind, fleet->kinds, fleet->kind_count)
        if (kind->device_count == 1)
            TABLE_ROW(&table, kind->name.text, kind->reference_path);
    document_add_section(document, "Not compared: the only one of its kind", SECTION_FACTS, table);
}

static bool compare_fleet(Comparison *comparison, const char *const *paths, size_t count,
                          Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!paths_add(comparison->paths, paths[i], error))
            return false;
    /* Among equals, one that allows more is as odd as one that allows less. */
    comparison->groups.strict = true;
    if (!fleet_compare(comparison->paths, &comparison->fleet, add_fleet_member, &comparison->groups,
                       error))
        return false;
    note_lone_devices(&comparison->fleet, &comparison->document);
    composite_add_pictures(&comparison->document.pictures, &comparison->fleet);
    return true;
}

bool comparison_add_files(Comparison *comparison, const char *const *paths, size_t count,
                          Error *error)
{
    if (count == 0 || (count == 1 && !file_is_folder(paths[0])))
        return FAIL_INPUT(
            error, "diff needs two files, two folders, or a fleet: one folder or many files");
    if (count != 2)
        return compare_fleet(comparison, paths, count, error);
    if (file_is_folder(paths[0]) && file_is_folder(paths[1]))
        return compare_folders(comparison, paths, error);
    comparison->groups.of_one_pair = true;
    return compare_pair(comparison, paths[0], paths[1], error);
}

void comparison_release(Comparison *comparison)
{
    document_release(&comparison->document);
    device_groups_release(&comparison->groups);
    results_release(&comparison->overlay.older);
    results_release(&comparison->overlay.newer);
    text_list_release(&comparison->paths[0]);
    text_list_release(&comparison->paths[1]);
    fleet_release(&comparison->fleet);
}
