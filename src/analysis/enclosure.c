#include "analysis/enclosure.h"

#include "base/memory.h"

Enclosure enclosure_make(const Sweep *sweep)
{
    return (Enclosure){.sweep = sweep};
}

static void survey(Enclosure *enclosure, size_t plane)
{
    const Sweep *sweep = enclosure->sweep;
    size_t width = sweep_extent(sweep, 0);
    size_t height = sweep_extent(sweep, 1);
    enclosure_release(enclosure);
    enclosure->plane = plane;
    enclosure->row_ends = memory_zeroed(height, sizeof(uint32_t));
    enclosure->column_ends = memory_zeroed(width, sizeof(uint32_t));
    size_t index = plane * width * height;
    const Run *run = cells_find(&sweep->cells, index);
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, index++) {
            run += index == run->end;
            if (cell_works(run->cell)) {
                enclosure->row_ends[y] = x + 1;
                enclosure->column_ends[x] = y + 1;
            }
        }
    }
}

bool enclosure_holds(Enclosure *enclosure, size_t index)
{
    const Sweep *sweep = enclosure->sweep;
    size_t x = sweep_position(sweep, index, 0);
    size_t y = sweep_position(sweep, index, 1);
    if (!enclosure->row_ends || enclosure->plane != sweep_position(sweep, index, 2))
        survey(enclosure, sweep_position(sweep, index, 2));
    return x < enclosure->row_ends[y] || y < enclosure->column_ends[x];
}

void enclosure_release(Enclosure *enclosure)
{
    free(enclosure->row_ends);
    free(enclosure->column_ends);
}
