#include "diff/compare.h"

#include "model/predict.h"
#include "results/sweep.h"

/* The ninth decile of the spreads. On an unsteady host some cells' workers agree by chance. */
static double host_noise_percent(const Results *results)
{
    AUTO_FREE double *spreads = NULL;
    size_t count = 0;
    FOR_EACH (part, results->parts, results->part_count) {
        if (!quantity_is(part->quantity, QUANTITY_HOST_TIME) || part->quantity->noise_percent > 0)
            continue;
        for (size_t i = 0; i < sweep_size(part); i++) {
            Sample sample = part_sample(part, i);
            if (sample.value > 0 && sample.spread >= 0)
                *ARRAY_PUSH(spreads, count) = 100 * sample.spread / sample.value;
        }
    }
    if (count == 0)
        return 0;
    values_sort(spreads, count);
    return spreads[count * 9 / 10];
}

ModelPair model_pair_of(const Results *older, const Results *newer, double tolerance_percent)
{
    const Setup *before = &older->setup;
    const Setup *after = &newer->setup;
    return (ModelPair){model_for_setup(before),
                       model_for_setup(after),
                       before->predicted || after->predicted,
                       text_equal(before->device.name, after->device.name),
                       *before->details.cpu && text_equal(before->details.cpu, after->details.cpu),
                       tolerance_percent,
                       host_noise_percent(older) + host_noise_percent(newer),
                       before->details.busy || after->details.busy};
}

static bool may_be_memory(Cell older, Cell newer)
{
    return (cell_works(older) && cell_is_out_of_memory(newer)) ||
           (cell_is_out_of_memory(older) && cell_works(newer));
}

static bool same_behaviour(Cell older, Cell newer)
{
    if (cell_works(older) && cell_works(newer))
        return true;
    return older.outcome == newer.outcome && older.stage == newer.stage &&
           older.error == newer.error && cell_is_fault(older) == cell_is_fault(newer);
}

static ChangeKind change_of_cells(Cell older, Cell newer)
{
    if (cell_is_fault(newer))
        return CHANGE_FAULT;
    if (same_behaviour(older, newer))
        return newer.remark == REMARK_FLAKY ? CHANGE_FLAKE : CHANGE_NONE;
    if (newer.outcome == OUTCOME_SKIPPED)
        return CHANGE_MISSING;
    if (older.outcome == OUTCOME_SKIPPED)
        return CHANGE_ADDED;
    if (cell_works(older))
        return CHANGE_LOST;
    return cell_works(newer) ? CHANGE_GAINED : CHANGE_ERROR;
}

ChangeKind compare_cells(const ModelPair *models, const Launch *launch, Cell older, Cell newer)
{
    if (may_be_memory(older, newer) && model_allows(&models->older, launch, older) &&
        model_allows(&models->newer, launch, newer))
        return CHANGE_MEMORY;
    return change_of_cells(older, newer);
}

bool compare_cells_next(const ModelPair *models, const Sweep *older, const Sweep *newer, size_t end,
                        Stretch *stretch)
{
    size_t from = stretch->first + stretch->count;
    if (from >= end)
        return false;
    const Run *before = cell_runs_find(&older->cells, from);
    const Run *after = cell_runs_find(&newer->cells, from);
    while (from < end) {
        size_t stop = (size_t)number_min((int64_t)end, number_min(before->end, after->end));
        if (change_of_cells(before->cell, after->cell) != CHANGE_NONE) {
            /* Whether memory explains a cell depends on its launch, so those go one by one. */
            Launch launch = sweep_launch(newer, from);
            size_t count = may_be_memory(before->cell, after->cell) ? 1 : stop - from;
            *stretch = (Stretch){from, count, before->cell, after->cell,
                                 compare_cells(models, &launch, before->cell, after->cell)};
            return true;
        }
        from = stop;
        before += before->end == stop;
        after += after->end == stop;
    }
    return false;
}
