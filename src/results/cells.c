#include "results/cells.h"

#include "base/memory.h"

size_t cells_count(const Cells *cells)
{
    return cells->run_count ? cells->runs[cells->run_count - 1].end : 0;
}

void cells_append(Cells *cells, Cell cell, size_t repeat)
{
    if (repeat == 0)
        return;
    uint32_t end = (uint32_t)(cells_count(cells) + repeat);
    if (cells->run_count && cell_equal(cells->runs[cells->run_count - 1].cell, cell))
        cells->runs[cells->run_count - 1].end = end;
    else
        *ARRAY_PUSH(cells->runs, cells->run_count) = (Run){end, cell};
}

const Run *cells_find(const Cells *cells, size_t index)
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

Cell cells_at(const Cells *cells, size_t index)
{
    return cells_find(cells, index)->cell;
}

size_t cells_run_start(const Cells *cells, const Run *run)
{
    return run == cells->runs ? 0 : run[-1].end;
}

void cells_release(Cells *cells)
{
    free(cells->runs);
    *cells = (Cells){0};
}
