#include "analysis/differ.h"

#include "analysis/enclosure.h"
#include "base/memory.h"
#include "launch/flags.h"
#include "model/predict.h"

void differ_begin(Differ *differ, const Label *label, Api api)
{
    differ->label = label;
    differ->api = api;
    differ->first_change = differ->diff->change_count;
}

Change *differ_entry(Differ *differ, ChangeKind kind, const char *from, const char *to)
{
    Diff *diff = differ->diff;
    for (size_t i = differ->first_change; i < diff->change_count; i++) {
        Change *change = &diff->changes[i];
        if (change->kind == kind && text_equal(change->from, from) && text_equal(change->to, to))
            return change;
    }
    Change *change = ARRAY_PUSH(diff->changes, diff->change_count);
    change->kind = kind;
    change->api = differ->api;
    SET_TEXT(change->id, label_id(differ->label).text);
    SET_TEXT(change->from, from);
    SET_TEXT(change->to, to);
    return change;
}

static void count_launches(Change *change, const Launch *launch, const Stretch *stretch)
{
    if (change->count == 0)
        change->example = *launch;
    change->count += stretch->count;
    change->causes |= 1U << (stretch->new.cause ? stretch->new.cause : stretch->old.cause);
}

static void add_stretch(Differ *differ, const Launch *launch, const Stretch *stretch, bool is_hole)
{
    static const ChangeKind kinds[SHIFT_COUNT] = {
        [SHIFT_ADDED] = CHANGE_ADDED,     [SHIFT_MEMORY] = CHANGE_MEMORY,
        [SHIFT_FLAKE] = CHANGE_FLAKE,     [SHIFT_GAINED] = CHANGE_GAINED,
        [SHIFT_MISSING] = CHANGE_MISSING, [SHIFT_RECODED] = CHANGE_ERROR,
        [SHIFT_LOST] = CHANGE_LOST,       [SHIFT_FAULT] = CHANGE_FAULT};
    if (stretch->shift == SHIFT_NONE)
        return;
    ChangeKind kind = stretch->shift == SHIFT_LOST && is_hole ? CHANGE_HOLE : kinds[stretch->shift];
    count_launches(differ_entry(differ, kind, change_cell_word(stretch->old).text,
                                change_cell_word(stretch->new).text),
                   launch, stretch);
}

static Stretch single(const Differ *differ, const Launch *launch, Cell old, Cell new)
{
    return (Stretch){0, 1, old, new, shift_between(differ->sides, launch, old, new)};
}

/* A fault counts even where there is nothing to compare it with. */
static void add_if_fault(Differ *differ, Launch launch, Cell cell, size_t count)
{
    if (cell_is_fault(cell))
        add_stretch(differ, &launch,
                    &(Stretch){0, count, cell_skipped(REMARK_NOT_REACHED), cell, SHIFT_FAULT},
                    false);
}

void differ_compare_sweeps(Differ *differ, const Sweep *old, const Sweep *new)
{
    if (!old || !sweep_comparable(old, new)) {
        if (old)
            differ_entry(differ, CHANGE_INCOMPARABLE, "", "");
        for (const Run *run = new->cells.runs; run < new->cells.runs + new->cells.run_count;
             run++) {
            size_t start = cells_run_start(&new->cells, run);
            add_if_fault(differ, sweep_launch(new, start), run->cell, run->end - start);
        }
        return;
    }
    Enclosure enclosure = enclosure_make(new);
    Stretch stretch = {0};
    while (shift_next_stretch(differ->sides, old, new, sweep_size(new), &stretch)) {
        Launch launch = sweep_launch(new, stretch.first);
        add_stretch(differ, &launch, &stretch,
                    stretch.shift == SHIFT_LOST && enclosure_holds(&enclosure, stretch.first));
    }
    enclosure_release(&enclosure);
}

/* Positive if the new edge is higher. An edge beyond its search is only known to be no lower. */
static int direction_of(EdgeFinding old, EdgeFinding new)
{
    int64_t before = old.last ? old.last->value : -1;
    int64_t after = new.last ? new.last->value : -1;
    if (after < before)
        return new.state == EDGE_BEYOND ? 0 : -1;
    return after > before && old.state != EDGE_BEYOND;
}

static Phrase edge_word(const Edge *edge)
{
    return edge_last(edge) == UNKNOWN ? phrase("none")
                                      : value_text(edge_last(edge), edge->axis->unit);
}

static void add_move(Differ *differ, const Edge *old, const Edge *new, int direction)
{
    /* The launch just past the lower edge fails there, and is taken to work under the higher. */
    const Trial *telling = edge_finding(direction < 0 ? new : old).next;
    Launch launch = edge_launch(new, telling->value);
    Cell works = {.outcome = OUTCOME_PASS};
    Stretch stretch = direction < 0 ? single(differ, &launch, works, telling->cell)
                                    : single(differ, &launch, telling->cell, works);
    Launch highest = edge_launch(new, number_max(edge_last(old), edge_last(new)));
    bool by_memory =
        stretch.shift == SHIFT_MEMORY &&
        model_allows(direction < 0 ? &differ->sides->old : &differ->sides->new, &highest, works);
    ChangeKind kind = direction < 0 ? CHANGE_EDGE_DOWN : CHANGE_EDGE_UP;
    count_launches(differ_entry(differ, by_memory ? CHANGE_MEMORY : kind, edge_word(old).text,
                                edge_word(new).text),
                   &launch, &stretch);
}

/* What the old search says about a value. If it did not try it, either neighbour may stand in. */
static Cell old_answer(const Differ *differ, const Edge *old, const Launch *launch,
                       const Trial *trial)
{
    const Trial *above = old->trials;
    while (above + 1 < old->trials + old->trial_count && above->value < trial->value)
        above++;
    if (above->value == trial->value || above == old->trials ||
        shift_between(differ->sides, launch, above->cell, trial->cell) == SHIFT_NONE)
        return above->cell;
    return above[-1].cell;
}

static void compare_trials(Differ *differ, const Edge *old, const Edge *new, bool moved)
{
    const Trial *last = edge_finding(new).last;
    for (size_t i = 0; i < new->trial_count; i++) {
        const Trial *trial = &new->trials[i];
        Launch launch = edge_launch(new, trial->value);
        Stretch stretch =
            single(differ, &launch, old_answer(differ, old, &launch, trial), trial->cell);
        bool is_hole = last && trial < last;
        bool told_by_move = stretch.shift == SHIFT_GAINED || stretch.shift == SHIFT_MEMORY ||
                            (stretch.shift == SHIFT_LOST && !is_hole);
        bool searched = trial->value >= old->low && trial->value <= old->high;
        if (stretch.shift == SHIFT_FAULT || (searched && !(moved && told_by_move)))
            add_stretch(differ, &launch, &stretch, is_hole);
    }
}

static void compare_reading(Differ *differ, const char *name, int64_t old, int64_t new)
{
    if (old != new &&old != UNKNOWN &&new != UNKNOWN)
        differ_entry(differ, CHANGE_READING,
                     phrase("%s=%s", name, value_text(old, UNIT_COUNT).text).text,
                     value_text(new, UNIT_COUNT).text);
}

static bool edges_comparable(const Edge *old, const Edge *new)
{
    return old->axis == new->axis && old->follower == new->follower && old->step == new->step &&
           old->ignores_memory == new->ignores_memory &&flags_equal(&old->base, &new->base);
}

static bool can_compare_edges(Differ *differ, const Edge *old, const Edge *new)
{
    bool was_tested = edge_finding(old).state != EDGE_UNTESTED;
    bool is_tested = edge_finding(new).state != EDGE_UNTESTED;
    bool comparable = edges_comparable(old, new);
    if (!comparable)
        differ_entry(differ, CHANGE_INCOMPARABLE, "", "");
    else if (was_tested != is_tested)
        differ_entry(differ, is_tested ? CHANGE_ADDED : CHANGE_MISSING, "", "");
    return comparable && was_tested && is_tested;
}

void differ_compare_edges(Differ *differ, const Edge *old, const Edge *new)
{
    if (!old || !can_compare_edges(differ, old, new)) {
        for (size_t i = 0; i < new->trial_count; i++)
            add_if_fault(differ, edge_launch(new, new->trials[i].value), new->trials[i].cell, 1);
        return;
    }
    int direction = direction_of(edge_finding(old), edge_finding(new));
    if (direction)
        add_move(differ, old, new, direction);
    else
        compare_reading(differ, "reported", old->reported, new->reported);
    compare_trials(differ, old, new, direction != 0);
}

static int64_t reserved_mib(const int64_t *facts)
{
    int64_t after = facts[FACT_FREE_AFTER_REPEAT];
    return after == UNKNOWN ? UNKNOWN : number_max(facts[FACT_FREE_BEFORE] - after, 0) / MIB;
}

/* Another job can disturb these, and a compiler may choose otherwise, so they are only notes. */
static void compare_facts(Differ *differ, const int64_t *old, const int64_t *new)
{
    enum {
        NOISE_MIB = 16
    };
    compare_reading(differ, "regs", old[FACT_REGS], new[FACT_REGS]);
    compare_reading(differ, "frame", old[FACT_LOCAL], new[FACT_LOCAL]);
    if (llabs(reserved_mib(old) - reserved_mib(new)) > NOISE_MIB)
        compare_reading(differ, "reserved_mib", reserved_mib(old), reserved_mib(new));
}

void differ_compare_observations(Differ *differ, const Observation *old, const Observation *new)
{
    if (!old || old->api != new->api || !flags_equal(&old->launch, &new->launch)) {
        if (old)
            differ_entry(differ, CHANGE_INCOMPARABLE, "", "");
        add_if_fault(differ, new->launch, new->detail.cell, 1);
        return;
    }
    Stretch stretch = single(differ, &new->launch, old->detail.cell, new->detail.cell);
    add_stretch(differ, &new->launch, &stretch, false);
    if (cell_works(old->detail.cell) && cell_works(new->detail.cell))
        compare_facts(differ, old->detail.facts, new->detail.facts);
}
