#include "diff/comparison.h"

#include "base/file.h"
#include "diff/composite.h"
#include "results/store.h"

void comparison_add_runs(Comparison *comparison, Results *older, Results *newer, const Pair *files)
{
    Diff diff = diff_results(older, newer);
    diff_note_gpu_count(&diff, files->older_gpus, files->newer_gpus);
    device_groups_add(&comparison->groups, diff, files->older, files->newer, "");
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

static bool compare_pair(Comparison *comparison, const Pair *files, Error *error)
{
    Results older = {0};
    Results newer = {0};
    bool loaded = (!files->older || results_load(files->older, &older, error)) &&
                  (!files->newer || results_load(files->newer, &newer, error));
    if (loaded && files->older && files->newer)
        comparison_add_runs(comparison, &older, &newer, files);
    else if (loaded)
        device_groups_add_unpaired(&comparison->groups, files->newer ? &newer.setup : &older.setup,
                                   files->older, files->newer);
    results_release(&older);
    results_release(&newer);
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
    for (size_t i = 0; compared && i < count; i++)
        compared = compare_pair(comparison, &pairs[i], error);

    return compared;
}

static void add_fleet_member(void *groups, const GpuKind *kind, const char *path, Diff diff)
{
    /* Compared with itself, it can still show a fault or be incomplete. */
    if (kind->device_count == 1 && diff_conclusion(&diff, true) == CONCLUSION_PASS) {
        device_groups_add_lone(groups, &diff.newer, path);
        diff_release(&diff);
        return;
    }
    AUTO_FREE char *against = text_format("%zu x %s, against %s", kind->device_count,
                                          kind->name.text, kind->reference_path);
    device_groups_add(groups, diff, kind->reference_path, path, against);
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
    return compare_pair(comparison, &(Pair){paths[0], paths[1]}, error);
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
