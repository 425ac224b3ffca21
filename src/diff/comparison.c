#include "diff/comparison.h"

#include "base/file.h"
#include "diff/composite.h"
#include "results/store.h"

/* Takes the runs over if it draws them, and leaves those that it drew before. */
static void draw_overlay(Comparison *comparison, Results *older, Results *newer)
{
    Overlay undrawn = comparison->overlay;
    comparison->overlay = (Overlay){
        *older, *newer, model_pair_of(older, newer, comparison->groups.tolerance_percent)};
    comparison->document.pictures.count = 0;
    overlay_add_pictures(&comparison->document.pictures, &comparison->overlay);
    *older = undrawn.older;
    *newer = undrawn.newer;
}

void comparison_add_runs(Comparison *comparison, Results *older, Results *newer, const Pair *files)
{
    Diff diff = diff_within(older, newer, comparison->groups.tolerance_percent);
    diff_note_gpu_count(&diff, files->older_gpus, files->newer_gpus);
    bool fails = diff_conclusion(&diff, comparison->groups.strict) == VERDICT_FAIL;
    device_groups_add(&comparison->groups, diff, files->older, files->newer, "");
    if (comparison->document.pictures.count == 0 || (fails && !comparison->draws_failure)) {
        draw_overlay(comparison, older, newer);
        comparison->draws_failure = fails;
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
    diff_drop_harmless_times(&diff);
    /* Compared with itself, it can still show a fault or be incomplete. */
    if (kind->device_count == 1 && diff_conclusion(&diff, true) == VERDICT_PASS) {
        device_groups_add_lone(groups, &diff.newer, path);
        diff_release(&diff);
        return;
    }
    AUTO_FREE char *against =
        text_format("%zu x %s, against %s%s", kind->device_count, kind->name.text,
                    kind->reference_path, kind->costs.count ? " and the median costs" : "");
    device_groups_add(groups, diff, kind->reference_path, path, against);
}

static bool has_odd_values(const Diff *diff)
{
    FOR_EACH (change, diff->changes, diff->change_count)
        if (change->quantity && change_conclusion(change, true) == VERDICT_FAIL)
            return true;
    return false;
}

/* A composite shows only what works, so the first device whose values are odd is drawn over its
 * like. */
static bool draw_odd_values(Comparison *comparison, Error *error)
{
    FOR_EACH (group, comparison->groups.list, comparison->groups.count) {
        if (!has_odd_values(&group->diff))
            continue;
        Results older = {0};
        Results newer = {0};
        bool loaded = results_load(group->files.older, &older, error) &&
                      results_load(group->files.newer, &newer, error);
        const GpuKind *kind = loaded ? fleet_kind(&comparison->fleet, &newer.setup) : NULL;
        if (kind) {
            typical_apply(&kind->costs, &older, &newer.setup);
            draw_overlay(comparison, &older, &newer);
            FOR_EACH (picture, comparison->document.pictures.list,
                      comparison->document.pictures.count) {
                picture->headline =
                    phrase("Old: the majority of %zu x %s", kind->device_count, kind->name.text);
                picture->toolchain = phrase("New: %s", group->devices->name.text);
            }
        }
        results_release(&older);
        results_release(&newer);
        return loaded;
    }
    return true;
}

static bool compare_fleet(Comparison *comparison, const char *const *paths, size_t count,
                          Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!paths_add(comparison->paths, paths[i], error))
            return false;
    /* Among equals, one that allows more is as odd as one that allows less. */
    comparison->groups.strict = true;
    if (!fleet_compare(comparison->paths, comparison->groups.tolerance_percent, &comparison->fleet,
                       add_fleet_member, &comparison->groups, error))
        return false;

    if (!draw_odd_values(comparison, error))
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
