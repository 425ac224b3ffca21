#include "results/part.h"

size_t cell_runs_count(const CellRuns *cells)
{
    return cells->run_count ? cells->runs[cells->run_count - 1].end : 0;
}

void cell_runs_append(CellRuns *cells, Cell cell, size_t repeat)
{
    if (repeat == 0)
        return;
    uint32_t end = (uint32_t)(cell_runs_count(cells) + repeat);
    if (cells->run_count && cell_equal(cells->runs[cells->run_count - 1].cell, cell))
        cells->runs[cells->run_count - 1].end = end;
    else
        *ARRAY_PUSH(cells->runs, cells->run_count) = (Run){end, cell};
}

const Run *cell_runs_find(const CellRuns *cells, size_t index)
{
    size_t low = 0;
    size_t high = cells->run_count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (cells->runs[middle].end <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return &cells->runs[low];
}

Cell cell_runs_at(const CellRuns *cells, size_t index)
{
    return cell_runs_find(cells, index)->cell;
}

void cell_runs_release(CellRuns *cells)
{
    free(cells->runs);
    *cells = (CellRuns){0};
}
