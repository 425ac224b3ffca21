#include "analysis/diff.h"

#include "analysis/differ.h"

#include <stdlib.h>

/* A part that `other` lacks. If it lacks the whole probe, that is said once. */
static void add_unpaired(Differ *differ, ChangeKind kind, const Label *label, const Results *other)
{
    Label whole = {label->probe, "*"};
    differ_begin(differ, results_have_probe(other, label->probe) ? label : &whole, differ->api);
    Phrase id = label_id(differ->label);
    bool told = false;
    for (size_t i = 0; i < differ->diff->change_count; i++)
        told =
            told || (differ->diff->changes[i].kind == kind && differ->diff->changes[i].count == 0 &&
                     text_equal(differ->diff->changes[i].id, id.text));
    if (!told)
        differ_entry(differ, kind, "", "");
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
        differ_begin(differ, &edge->label, new->setup.api);
        differ_compare_edges(differ, before, edge);
    }
    for (const Sweep *sweep = new->sweeps; sweep < new->sweeps + new->sweep_count; sweep++) {
        const Sweep *before = results_sweep(old, &sweep->label);
        differ_begin(differ, &sweep->label, new->setup.api);
        differ_compare_sweeps(differ, before, sweep);
    }
    for (size_t i = 0; i < new->observation_count; i++) {
        const Observation *observation = &new->observations[i];
        const Observation *before = results_observation(old, &observation->label);
        differ_begin(differ, &observation->label, observation_api(observation, &new->setup));
        differ_compare_observations(differ, before, observation);
    }
}

static void check_whole_runs(Differ *differ, const Results *old, const Results *new)
{
    differ_begin(differ, &(Label){"run", "all"}, new->setup.api);
    if (new->setup.predicted && !old->setup.predicted)
        differ_entry(differ, CHANGE_MISSING, "measured", "predicted");
    if (!old->complete || !new->complete)
        differ_entry(differ, CHANGE_MISSING, old->complete ? "complete" : "incomplete",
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
    differ_compare_edges(&(Differ){.diff = &diff, .sides = sides, .label = &new->label}, old, new);
    bool changed = diff_result(&diff, true) == RESULT_FAIL;
    diff_release(&diff);
    return changed;
}
