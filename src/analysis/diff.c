#include "analysis/diff.h"

#include "analysis/enclosure.h"
#include "base/memory.h"
#include "launch/flags.h"
#include "model/predict.h"

typedef struct {
    Diff *diff;
    const Sides *sides;
    const Label *label; /* the part in hand */
    Api api;
    size_t first_change; /* of that part */
} Differ;

static void begin(Differ *differ, const Label *label, Api api)
{
    differ->label = label;
    differ->api = api;
    differ->first_change = differ->diff->change_count;
}

/* Launches of one part that change in the same way share an entry. */
static Change *entry_for(Differ *differ, ChangeKind kind, const char *from, const char *to)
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
    count_launches(entry_for(differ, kind, change_cell_word(stretch->old).text,
                             change_cell_word(stretch->new).text),
                   launch, stretch);
}

static Stretch single(const Differ *differ, const Launch *launch, Cell old, Cell new)
{
    return (Stretch){0, 1, old, new, shift_between(differ->sides, launch, old, new)};
}

static void compare_sweeps(Differ *differ, const Sweep *old, const Sweep *new)
{
    if (!sweep_comparable(old, new)) {
        entry_for(differ, CHANGE_INCOMPARABLE, "", "");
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
    count_launches(entry_for(differ, by_memory ? CHANGE_MEMORY : kind, edge_word(old).text,
                             edge_word(new).text),
                   &launch, &stretch);
}

/* The searches try some of the same values. For the rest, the old edge says what they did. */
static void compare_trials(Differ *differ, const Edge *old, const Edge *new, bool moved)
{
    const Trial *last = edge_finding(new).last;
    for (size_t i = 0; i < new->trial_count; i++) {
        const Trial *trial = &new->trials[i];
        const Trial *before = edge_trial(old, trial->value);
        if (!before && trial->value > edge_last(old))
            before = edge_finding(old).next;
        Launch launch = edge_launch(new, trial->value);
        Stretch stretch = single(
            differ, &launch, before ? before->cell : (Cell){.outcome = OUTCOME_PASS}, trial->cell);
        bool is_hole = last && trial < last;
        bool told_by_move = stretch.shift == SHIFT_GAINED || stretch.shift == SHIFT_MEMORY ||
                            (stretch.shift == SHIFT_LOST && !is_hole);
        if (!(moved && told_by_move) && trial->value >= old->low && trial->value <= old->high)
            add_stretch(differ, &launch, &stretch, is_hole);
    }
}

static bool edges_comparable(const Edge *old, const Edge *new)
{
    return old->axis == new->axis && old->follower == new->follower && old->step == new->step &&
           old->ignores_memory == new->ignores_memory &&flags_equal(&old->base, &new->base);
}

static void compare_edges(Differ *differ, const Edge *old, const Edge *new)
{
    EdgeFinding before = edge_finding(old);
    EdgeFinding after = edge_finding(new);
    if (!edges_comparable(old, new)) {
        entry_for(differ, CHANGE_INCOMPARABLE, "", "");
    } else if (before.state == EDGE_UNTESTED || after.state == EDGE_UNTESTED) {
        if (before.state != after.state)
            entry_for(differ, after.state == EDGE_UNTESTED ? CHANGE_MISSING : CHANGE_ADDED, "", "");
    } else {
        int direction = direction_of(before, after);
        if (direction)
            add_move(differ, old, new, direction);
        compare_trials(differ, old, new, direction != 0);
    }
}

static void compare_observations(Differ *differ, const Observation *old, const Observation *new)
{
    if (old->api != new->api || !flags_equal(&old->launch, &new->launch)) {
        entry_for(differ, CHANGE_INCOMPARABLE, "", "");
        return;
    }
    Stretch stretch = single(differ, &new->launch, old->detail.cell, new->detail.cell);
    add_stretch(differ, &new->launch, &stretch, false);
}

/* A part that `other` lacks. If it lacks the whole probe, that is said once. */
static void add_unpaired(Differ *differ, ChangeKind kind, const Label *label, const Results *other)
{
    Label whole = {label->probe, "*"};
    begin(differ, results_have_probe(other, label->probe) ? label : &whole, differ->api);
    Phrase id = label_id(differ->label);
    bool told = false;
    for (size_t i = 0; i < differ->diff->change_count; i++)
        told =
            told || (differ->diff->changes[i].kind == kind && differ->diff->changes[i].count == 0 &&
                     text_equal(differ->diff->changes[i].id, id.text));
    if (!told)
        entry_for(differ, kind, "", "");
    differ->label = NULL;
}

static void add_all_unpaired(Differ *differ, ChangeKind kind, const Results *results,
                             const Results *other)
{
    for (size_t i = 0; i < results->sweep_count; i++)
        if (!results_sweep(other, &results->sweeps[i].label))
            add_unpaired(differ, kind, &results->sweeps[i].label, other);
    for (size_t i = 0; i < results->edge_count; i++)
        if (!results_edge(other, &results->edges[i].label))
            add_unpaired(differ, kind, &results->edges[i].label, other);
    for (size_t i = 0; i < results->observation_count; i++)
        if (!results_observation(other, &results->observations[i].label))
            add_unpaired(differ, kind, &results->observations[i].label, other);
}

static void compare_pairs(Differ *differ, const Results *old, const Results *new)
{
    for (const Edge *edge = new->edges; edge < new->edges + new->edge_count; edge++) {
        const Edge *before = results_edge(old, &edge->label);
        begin(differ, &edge->label, new->setup.api);
        if (before)
            compare_edges(differ, before, edge);
    }
    for (const Sweep *sweep = new->sweeps; sweep < new->sweeps + new->sweep_count; sweep++) {
        const Sweep *before = results_sweep(old, &sweep->label);
        begin(differ, &sweep->label, new->setup.api);
        if (before)
            compare_sweeps(differ, before, sweep);
    }
    for (size_t i = 0; i < new->observation_count; i++) {
        const Observation *observation = &new->observations[i];
        const Observation *before = results_observation(old, &observation->label);
        begin(differ, &observation->label, observation_api(observation, &new->setup));
        if (before)
            compare_observations(differ, before, observation);
    }
}

static void check_whole_runs(Differ *differ, const Results *old, const Results *new)
{
    begin(differ, &(Label){"run", "all"}, new->setup.api);
    if (new->setup.predicted && !old->setup.predicted)
        entry_for(differ, CHANGE_MISSING, "measured", "predicted");
    if (!old->complete || !new->complete)
        entry_for(differ, CHANGE_MISSING, old->complete ? "complete" : "incomplete",
                  new->complete ? "complete" : "incomplete");
    differ->label = NULL;
}

static bool only_runtime_errors(const Diff *diff, const Results *old, const Results *new)
{
    bool driver_asked = false;
    for (size_t i = 0; i < new->observation_count; i++)
        driver_asked =
            driver_asked || (new->observations[i].api ==
                             API_DRIVER &&results_observation(old, &new->observations[i].label));
    size_t by_api[API_COUNT] = {0};
    for (size_t i = 0; i < diff->change_count; i++)
        by_api[diff->changes[i].api] += diff->changes[i].kind == CHANGE_ERROR;
    return driver_asked && old->setup.api == new->setup.api &&by_api[API_RUNTIME] > 0 &&
           by_api[API_DRIVER] == 0;
}

Diff diff_results(const Results *old, const Results *new)
{
    Diff diff = {.old = old->setup, .new = new->setup};
    Sides sides = sides_of(old, new);
    Differ differ = {.diff = &diff, .sides = &sides};
    check_whole_runs(&differ, old, new);
    compare_pairs(&differ, old, new);
    add_all_unpaired(&differ, CHANGE_MISSING, old, new);
    add_all_unpaired(&differ, CHANGE_ADDED, new, old);
    diff.only_runtime_errors = only_runtime_errors(&diff, old, new);
    return diff;
}

void diff_release(Diff *diff)
{
    free(diff->changes);
}

Result diff_result(const Diff *diff, bool strict)
{
    Result result = RESULT_PASS;
    for (size_t i = 0; i < diff->change_count; i++)
        result = result_worse(result, change_result(&diff->changes[i], strict));
    return result;
}

bool diff_edge_changed(const Sides *sides, const Edge *old, const Edge *new)
{
    Diff diff = {0};
    compare_edges(&(Differ){.diff = &diff, .sides = sides, .label = &new->label}, old, new);
    bool changed = diff_result(&diff, true) == RESULT_FAIL;
    diff_release(&diff);
    return changed;
}
