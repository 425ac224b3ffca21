#include "diff/comparison.h"

#include "diff/compare.h"

enum {
    INK_WORKS,
    INK_FAILS,
    INK_NEITHER,
    INK_FIRST_CHANGE
};

/* From the least to the most serious. */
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
/* The changes that those inks stand for, in the same order. */
static const ChangeKind inked[] = {CHANGE_ADDED,   CHANGE_MEMORY, CHANGE_FLAKE, CHANGE_GAINED,
                                   CHANGE_MISSING, CHANGE_ERROR,  CHANGE_LOST,  CHANGE_FAULT};

static uint8_t unchanged_ink(Cell cell)
{
    if (cell.outcome == OUTCOME_SKIPPED)
        return INK_NEITHER;
    return cell_works(cell) ? INK_WORKS : INK_FAILS;
}

static void paint(const Picture *picture, size_t first, size_t count, uint8_t *row)
{
    const Overlay *overlay = picture->source;
    const Sweep *newer = picture->sweep;
    const Sweep *older = results_find(&overlay->older, PART_SWEEP, &newer->label);
    picture_paint_cells(newer, first, count, row, unchanged_ink);
    Stretch stretch = {.first = first};
    while (compare_cells_next(&overlay->models, older, newer, first + count, &stretch))
        for (int i = 0; i < (int)COUNT_OF(inked); i++)
            if (inked[i] == stretch.kind)
                memset(row + stretch.first - first, INK_FIRST_CHANGE + i, stretch.count);
}

static double percent_at(const Picture *picture, size_t cell)
{
    const Overlay *overlay = picture->source;
    const Sweep *older = results_find(&overlay->older, PART_SWEEP, &picture->sweep->label);
    return change_percent(part_sample(older, cell).value, part_sample(picture->sweep, cell).value);
}

/* With `gravely`, a change in values counts only if it could fail a comparison. */
static bool plane_differs(const Overlay *overlay, const Sweep *older, const Picture *picture,
                          bool gravely)
{
    const Sweep *newer = picture->sweep;
    size_t size = sweep_extent(newer, 0) * sweep_extent(newer, 1);
    Stretch stretch = {.first = picture->plane * size};
    for (size_t i = 0; newer->quantity && i < size; i++) {
        ChangeKind kind = compare_value(&overlay->models, older, newer, stretch.first + i);
        if (gravely ? change_is_behaviour(kind) : kind != CHANGE_NONE)
            return true;
    }
    return compare_cells_next(&overlay->models, older, newer, stretch.first + size, &stretch);
}

static void add_planes(Pictures *pictures, const Overlay *overlay, bool grave_ones)
{
    const Results *newer = &overlay->newer;
    FOR_EACH_PART (sweep, newer, PART_SWEEP) {
        const Sweep *older = results_find(&overlay->older, PART_SWEEP, &sweep->label);
        if (!older || !part_comparable(older, sweep))
            continue;
        Picture picture = {
            .sweep = sweep,
            .headline = phrase("Old: %s", setup_brief(&overlay->older.setup).text),
            .toolchain = phrase("New: %s", setup_brief(&newer->setup).text),
            .reading = "Pale and grey cells did the same in both runs; a colour marks a change.",
            .inks = inks,
            .ink_count = COUNT_OF(inks),
            .paint = paint,
            .source = overlay,
        };
        if (sweep->quantity) {
            picture.value = percent_at;
            picture.value_label = "change (%)";
            picture.is_ratio = true;
            picture.less_is_worse = !sweep->quantity->less_is_better;
            picture.reading =
                "Each cell shows how much its value changed: orange is worse, and blue better.";
        }
        for (; picture.plane < sweep_extent(sweep, 2); picture.plane++)
            if (plane_differs(overlay, older, &picture, false) &&
                plane_differs(overlay, older, &picture, true) == grave_ones)
                *ARRAY_PUSH(pictures->list, pictures->count) = picture;
    }
}

void overlay_add_pictures(Pictures *pictures, const Overlay *overlay)
{
    add_planes(pictures, overlay, true);
    add_planes(pictures, overlay, false);
}
