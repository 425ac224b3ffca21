#include "analysis/recheck.h"

#include "analysis/diff.h"
#include "base/memory.h"
#include "sweep/search.h"

typedef struct {
    Sides sides;
    Backend *backend;
    bool renewed;
    Error *error;
} Recheck;

static Backend *fresh_backend(Recheck *recheck)
{
    if (!recheck->renewed && recheck->backend->renew)
        recheck->backend->renew(recheck->backend);
    recheck->renewed = true;
    return recheck->backend;
}

/* Without its own remark, the known truncation would pass for a fault. */
static void mark_flaky(Cell *cell)
{
    if (cell->remark != REMARK_TRUNCATED)
        cell->remark = REMARK_FLAKY;
}

static Cell settle(const Recheck *recheck, const Launch *launch, Cell old, Cell first, Cell second)
{
    if (second.outcome == OUTCOME_SKIPPED)
        return first;
    Cell kept = cell_is_fault(first) ? first : second;
    if (!shift_is_change(shift_between(&recheck->sides, launch, old, second)))
        mark_flaky(&kept);
    return kept;
}

static bool retry_stretch(Recheck *recheck, const Sweep *sweep, const Stretch *stretch,
                          Cells *settled)
{
    AUTO_FREE Launch *launches = memory_zeroed(stretch->count, sizeof *launches);
    AUTO_FREE Cell *cells = memory_zeroed(stretch->count, sizeof *cells);
    for (size_t i = 0; i < stretch->count; i++)
        launches[i] = sweep_launch(sweep, stretch->first + i);
    Backend *backend = fresh_backend(recheck);
    bool ran = backend->run(backend, &(Batch){launches, cells, stretch->count, sweep->budget},
                            recheck->error);
    for (size_t i = 0; i < stretch->count; i++)
        cells_append(settled, settle(recheck, &launches[i], stretch->old, stretch->new, cells[i]),
                     1);
    return ran;
}

static void copy_up_to(Cells *copy, const Cells *cells, size_t end)
{
    for (size_t at; (at = cells_count(copy)) < end;) {
        const Run *run = cells_find(cells, at);
        cells_append(copy, run->cell, (run->end < end ? run->end : end) - at);
    }
}

static bool recheck_sweep(Recheck *recheck, const Sweep *old, Sweep *new)
{
    Cells settled = {0};
    Stretch stretch = {0};
    bool running = true;
    while (running && shift_next_stretch(&recheck->sides, old, new, sweep_size(new), &stretch)) {
        if (!shift_is_change(stretch.shift))
            continue;
        stretch.count = stretch.count < BATCH_LIMIT ? stretch.count : BATCH_LIMIT;
        copy_up_to(&settled, &new->cells, stretch.first);
        running = retry_stretch(recheck, new, &stretch, &settled);
    }
    copy_up_to(&settled, &new->cells, sweep_size(new));
    cells_release(&new->cells);
    new->cells = settled;
    return running;
}

static bool has_fault(const Edge *edge)
{
    for (size_t i = 0; i < edge->trial_count; i++)
        if (cell_is_fault(edge->trials[i].cell))
            return true;
    return false;
}

static bool recheck_edge(Recheck *recheck, const Edge *old, Edge *new)
{
    if (!diff_edge_changed(&recheck->sides, old, new))
        return true;
    Edge again = edge_without_trials(new);
    again.label = new->label;
    bool ran = search_edge(&again, &recheck->sides.new, fresh_backend(recheck), recheck->error);
    if (!ran || has_fault(new) || edge_finding(&again).state == EDGE_UNTESTED) {
        free(again.trials);
        return ran;
    }
    bool recovered = !diff_edge_changed(&recheck->sides, old, &again);
    for (size_t i = 0; recovered && i < again.trial_count; i++) {
        const Trial *first = edge_trial(new, again.trials[i].value);
        if (first && !cell_equal(first->cell, again.trials[i].cell))
            mark_flaky(&again.trials[i].cell);
    }
    free(new->trials);
    *new = again;
    return true;
}

static bool recheck_observation(Recheck *recheck, const Observation *old, Observation *new)
{
    Cell first = new->detail.cell;
    if (!shift_is_change(shift_between(&recheck->sides, &new->launch, old->detail.cell, first)))
        return true;
    Backend *backend = fresh_backend(recheck);
    bool ran = backend->inspect(backend, &new->launch, observation_api(new, &backend->setup),
                                &new->detail, recheck->error);
    new->detail.cell = settle(recheck, &new->launch, old->detail.cell, first, new->detail.cell);
    return ran;
}

bool recheck_changes(const Results *baseline, Results *results, Backend *backend, Error *error)
{
    Recheck recheck = {sides_of(baseline, results), backend, false, error};
    bool running = true;
    for (size_t i = 0; running && i < results->sweep_count; i++)
        running = recheck_sweep(&recheck, &baseline->sweeps[i], &results->sweeps[i]);
    for (size_t i = 0; running && i < results->edge_count; i++)
        running = recheck_edge(&recheck, &baseline->edges[i], &results->edges[i]);
    for (size_t i = 0; running && i < results->observation_count; i++)
        running =
            recheck_observation(&recheck, &baseline->observations[i], &results->observations[i]);
    results->complete = results->complete && running;
    return running;
}
