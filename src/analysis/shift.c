#include "analysis/shift.h"

#include "model/predict.h"

Sides sides_of(const Results *old, const Results *new)
{
    return (Sides){model_for_setup(&old->setup), model_for_setup(&new->setup)};
}

static bool may_be_memory(Cell old, Cell new)
{
    return (cell_works(old) && cell_is_out_of_memory(new)) ||
           (cell_is_out_of_memory(old) && cell_works(new));
}

static bool same_behaviour(Cell old, Cell new)
{
    if (cell_works(old) && cell_works(new))
        return true;
    return old.outcome == new.outcome &&old.stage == new.stage &&old.error ==
           new.error &&cell_is_fault(old) == cell_is_fault(new);
}

static Shift shift_of_cells(Cell old, Cell new)
{
    if (cell_is_fault(new))
        return SHIFT_FAULT;
    if (same_behaviour(old, new))
        return new.remark == REMARK_FLAKY ? SHIFT_FLAKE : SHIFT_NONE;
    if (new.outcome == OUTCOME_SKIPPED)
        return SHIFT_MISSING;
    if (old.outcome == OUTCOME_SKIPPED)
        return SHIFT_ADDED;
    if (cell_works(old))
        return SHIFT_LOST;
    return cell_works(new) ? SHIFT_GAINED : SHIFT_RECODED;
}

Shift shift_between(const Sides *sides, const Launch *launch, Cell old, Cell new)
{
    if (may_be_memory(old, new) && model_allows(&sides->old, launch, old) &&
        model_allows(&sides->new, launch, new))
        return SHIFT_MEMORY;
    return shift_of_cells(old, new);
}

bool shift_is_change(Shift shift)
{
    return shift == SHIFT_GAINED || shift >= SHIFT_RECODED;
}

bool shift_next_stretch(const Sides *sides, const Sweep *old, const Sweep *new, size_t end,
                        Stretch *stretch)
{
    size_t from = stretch->first + stretch->count;
    if (from >= end)
        return false;
    const Run *before = cells_find(&old->cells, from);
    const Run *after = cells_find(&new->cells, from);
    while (from < end) {
        size_t stop = (size_t)number_min((int64_t)end, number_min(before->end, after->end));
        if (shift_of_cells(before->cell, after->cell) != SHIFT_NONE) {
            /* Whether memory explains a cell depends on its launch, so those go one by one. */
            Launch launch = sweep_launch(new, from);
            size_t count = may_be_memory(before->cell, after->cell) ? 1 : stop - from;
            *stretch = (Stretch){from, count, before->cell, after->cell,
                                 shift_between(sides, &launch, before->cell, after->cell)};
            return true;
        }
        from = stop;
        before += before->end == stop;
        after += after->end == stop;
    }
    return false;
}
