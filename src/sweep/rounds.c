#include "sweep/rounds.h"

#include "results/results.h"

void rounds_take(Rounds *rounds, Part *part, Part *trial)
{
    if (rounds->count == 0 || part_tally(trial).faults) {
        CellRuns earlier = part->cells;
        part->cells = trial->cells;
        part->detail = trial->detail;
        trial->cells = earlier;
    }
    rounds->samples[rounds->count++] = trial->samples;
    trial->samples = NULL;
    part_release(trial);
}

static Sample summarise(const Rounds *rounds, const Quantity *quantity, size_t index)
{
    double values[ROUND_COUNT];
    size_t count = 0;
    FOR_EACH (round, rounds->samples, rounds->count)
        if (!isnan((*round)[index].value))
            values[count++] = (*round)[index].value;
    Sample sample = NO_SAMPLE;
    if (count <= (quantity_is_time(quantity) ? ROUND_COUNT / 2 : 0))
        return sample;
    /* Disturbances only add time, and one disturbed worker must not hide what the others saw. */
    values_sort(values, count);
    if (count == ROUND_COUNT)
        count--;
    sample.value = quantity_round(quantity, values_median(values, count));
    if (count > 1)
        sample.spread = quantity_round(quantity, values[count - 1] - values[0]);
    return sample;
}

void rounds_conclude(Rounds *rounds, Part *part, bool is_spoiled)
{
    if (rounds->count > 0 && !is_spoiled)
        for (size_t i = 0; i < sweep_size(part); i++)
            part->samples[i] = summarise(rounds, part->quantity, i);
    FOR_EACH (round, rounds->samples, rounds->count)
        free(*round);
}
