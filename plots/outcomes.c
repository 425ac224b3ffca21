#include "plots/outcomes.h"

#include "base/memory.h"

enum {
    INK_PASS,
    INK_ACCEPTED,
    INK_SKIPPED,
    INK_FIRST_CAUSE,
    INK_HOLE = INK_FIRST_CAUSE + CAUSE_UNEXPLAINED - CAUSE_ZERO_DIM,
    INK_UNEXPLAINED,
    INK_WRONG,
    INK_TIMEOUT,
    INK_CRASHED,
};

/* The colours are from Okabe and Ito's and Paul Tol's colour-blind-safe sets. What works is pale
 * and what fails is darker, so the edge also shows in grey. */
static const Ink inks[] = {
    {'.', "pass", "#a9d6f0", TONE_GOOD},
    {':', "accepted (checked, not run)", "#e0f0fa", TONE_GOOD},
    {'-', "skipped", "#cccccc", TONE_NEUTRAL},
    {'z', "zero-dim", "#666666", TONE_BAD},
    {'b', "block-dim", "#cc79a7", TONE_BAD},
    {'t', "block-threads", "#5b4ba6", TONE_BAD},
    {'g', "grid-dim", "#aa4499", TONE_BAD},
    {'r', "registers", "#d55e00", TONE_BAD},
    {'n', "launch-bounds", "#999933", TONE_BAD},
    {'o', "shared-optin", "#e69f00", TONE_BAD},
    {'s', "shared-memory", "#882255", TONE_BAD},
    {'a', "params", "#cc6677", TONE_BAD},
    {'l', "local-memory", "#8c5a2b", TONE_BAD},
    {'c', "cluster", "#117733", TONE_BAD},
    {'k', "cooperative", "#009e73", TONE_BAD},
    {'!', "bin with a hole", "#ee3377", TONE_ALARM},
    {'?', "unexplained", "#f0e442", TONE_ALARM},
    {'W', "wrong", "#cc3311", TONE_ALARM},
    {'T', "timeout", "#0000cc", TONE_ALARM},
    {'X', "crashed", "#000000", TONE_ALARM},
};
_Static_assert(COUNT_OF(inks) == INK_CRASHED + 1, "one ink for each cause");

static uint8_t ink_of(Cell cell)
{
    static const uint8_t by_outcome[OUTCOME_COUNT] = {
        [OUTCOME_SKIPPED] = INK_SKIPPED,   [OUTCOME_PASS] = INK_PASS,
        [OUTCOME_ACCEPTED] = INK_ACCEPTED, [OUTCOME_REJECTED] = INK_UNEXPLAINED,
        [OUTCOME_WRONG] = INK_WRONG,       [OUTCOME_CRASHED] = INK_CRASHED,
        [OUTCOME_TIMEOUT] = INK_TIMEOUT,
    };
    if (cell.cause != CAUSE_NONE && cell.cause != CAUSE_UNEXPLAINED)
        return INK_FIRST_CAUSE + cell.cause - CAUSE_ZERO_DIM;
    return by_outcome[cell.outcome];
}

static void paint(const Picture *picture, size_t first, size_t count, uint8_t *row)
{
    picture_paint_cells(picture->sweep, first, count, row, ink_of);
}

Pictures outcome_pictures(const Results *results)
{
    const char *reading =
        results->setup.predicted
            ? "Pale blue is predicted to work; another colour names the rule that it breaks."
            : "Pale blue worked; another colour names what stopped it.";
    Pictures pictures = {0};
    for (size_t i = 0; i < results->sweep_count; i++)
        pictures_add_planes(&pictures, (Picture){.sweep = &results->sweeps[i],
                                                 .headline = setup_headline(&results->setup),
                                                 .toolchain = setup_toolchain_text(&results->setup),
                                                 .reading = reading,
                                                 .inks = inks,
                                                 .ink_count = COUNT_OF(inks),
                                                 .hole_ink = INK_HOLE,
                                                 .paint = paint,
                                                 .setup = &results->setup});
    return pictures;
}
