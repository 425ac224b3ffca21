#include "plots/overlay.h"

#include "base/memory.h"

#include <string.h>

enum {
    INK_WORKS,
    INK_FAILS,
    INK_NEITHER,
    INK_BEFORE_SHIFTS = INK_NEITHER
};

/* After the first three, one for each Shift. */
static const Ink inks[] = {
    {'.', "works in both", "#dcecf6", TONE_GOOD},
    {'#', "fails in both", "#b4b4b4", TONE_NEUTRAL},
    {'-', "skipped in both", "#ffffff", TONE_NEUTRAL},
    {'a', "newly measured", "#56b4e9", TONE_NEUTRAL},
    {'m', "differs by free memory", "#8c5a2b", TONE_NEUTRAL},
    {'f', "flake", "#cc79a7", TONE_ALARM},
    {'G', "gained", "#0072b2", TONE_ALARM},
    {'M', "no longer measured", "#f0e442", TONE_BAD},
    {'E', "error changed", "#e69f00", TONE_ALARM},
    {'L', "lost", "#cc3311", TONE_ALARM},
    {'X', "wrong, crashed or hung", "#000000", TONE_ALARM},
};
_Static_assert(COUNT_OF(inks) == INK_BEFORE_SHIFTS + SHIFT_COUNT, "one ink for each shift");

static uint8_t unchanged_ink(Cell cell)
{
    if (cell.outcome == OUTCOME_SKIPPED)
        return INK_NEITHER;
    return cell_works(cell) ? INK_WORKS : INK_FAILS;
}

static void paint(const Picture *picture, size_t first, size_t count, uint8_t *row)
{
    const Overlay *overlay = picture->source;
    const Sweep *new = picture->sweep;
    const Sweep *old = results_sweep(overlay->old, &new->label);
    picture_paint_cells(new, first, count, row, unchanged_ink);
    Stretch stretch = {.first = first};
    while (shift_next_stretch(&overlay->sides, old, new, first + count, &stretch))
        memset(row + stretch.first - first, INK_BEFORE_SHIFTS + (int)stretch.shift, stretch.count);
}

void overlay_add_pictures(Pictures *pictures, const Overlay *overlay)
{
    const Results *new = overlay->new;
    for (const Sweep *sweep = new->sweeps; sweep < new->sweeps + new->sweep_count; sweep++) {
        const Sweep *old = results_sweep(overlay->old, &sweep->label);
        if (!old || !sweep_comparable(old, sweep))
            continue;
        Picture picture = {
            .sweep = sweep,
            .headline = phrase("Old: %s", setup_brief(&overlay->old->setup).text),
            .toolchain = phrase("New: %s", setup_brief(&new->setup).text),
            .reading = "Pale and grey cells did the same in both runs; a colour marks a change.",
            .inks = inks,
            .ink_count = COUNT_OF(inks),
            .paint = paint,
            .source = overlay,
        };
        size_t plane_size = sweep_extent(sweep, 0) * sweep_extent(sweep, 1);
        for (; picture.plane < sweep_extent(sweep, 2); picture.plane++) {
            Stretch stretch = {.first = picture.plane * plane_size};
            if (shift_next_stretch(&overlay->sides, old, sweep, stretch.first + plane_size,
                                   &stretch))
                *ARRAY_PUSH(pictures->list, pictures->count) = picture;
        }
    }
}
