#include "diff/compare_values.h"

#include "results/sweep.h"

double change_percent(double older, double newer)
{
    return older == newer ? 0 : 100 * (newer - older) / older;
}

/* What is resident beyond the driver's promise depends on the launches before. Where it promises
 * nothing, as of clusters, chips of one product differ. */
static ChangeKind compare_residency(const ModelPair *models, const Launch *launch, Sample older,
                                    Sample newer)
{
    double before = fmin(older.value, older.reported);
    double after = fmin(newer.value, newer.reported);
    if (before == after)
        return CHANGE_NONE;
    bool is_chips_own = isnan(older.reported) || shape_volume(launch_effective_cluster(launch)) > 1;
    if ((is_chips_own && !sample_falls_short(newer)) || models->older.is_shared ||
        models->newer.is_shared)
        return CHANGE_DRIFT;
    return after < before ? CHANGE_WORSE : CHANGE_BETTER;
}

ChangeKind compare_value(const ModelPair *models, const Part *older, const Part *newer,
                         size_t index)
{
    const QuantityType *type = &quantities[newer->quantity];
    Sample before = part_sample(older, index);
    Sample after = part_sample(newer, index);
    if (isnan(before.value) || isnan(after.value) || before.value == after.value)
        return CHANGE_NONE;
    Launch launch = sweep_launch(newer, index);
    launch = launch_as_run(&launch);
    /* That count is a lower bound, which depends on where the clusters happened to land. */
    if (newer->quantity == QUANTITY_SMS_USED && shape_volume(launch_effective_cluster(&launch)) > 1)
        return CHANGE_NONE;
    if (type->nature == NATURE_RESIDENCY && !models->are_predictions)
        return compare_residency(models, &launch, before, after);
    return (after.value < before.value) == type->less_is_better ? CHANGE_BETTER : CHANGE_WORSE;
}

void compare_values(PartDiff *at, const Part *older, const Part *newer)
{
    Change found[CHANGE_COUNT] = {0};
    for (size_t i = 0; i < sweep_size(newer); i++) {
        ChangeKind kind = compare_value(at->models, older, newer, i);
        if (kind == CHANGE_NONE)
            continue;
        Change *change = &found[kind];
        double before = part_sample(older, i).value;
        double after = part_sample(newer, i).value;
        if (change->count++ == 0 ||
            fabs(change_percent(before, after)) >
                fabs(change_percent(change->from.value, change->to.value))) {
            change->from = state_of_value(before);
            change->to = state_of_value(after);
            change->example = sweep_launch(newer, i);
        }
    }
    for (ChangeKind kind = 0; kind < CHANGE_COUNT; kind++) {
        if (found[kind].count == 0)
            continue;
        Change *change = part_diff_entry(at, kind, found[kind].from, found[kind].to);
        change->count = found[kind].count;
        change->example = found[kind].example;
        change->quantity = newer->quantity;
    }
}
