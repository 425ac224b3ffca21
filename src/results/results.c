#include "results/results.h"

#include "base/memory.h"

#include <string.h>

Api observation_api(const Observation *observation, const Setup *setup)
{
    return observation->api == API_DEFAULT ? setup->api : observation->api;
}

void results_release(Results *results)
{
    results_keep(results, NULL, 0);
    free(results->sweeps);
    free(results->edges);
    free(results->observations);
    free(results->omissions);
    for (size_t i = 0; i < results->note_count; i++)
        free(results->notes[i]);
    free(results->notes);
    *results = (Results){0};
}

static Label copy_label(const Label *label)
{
    return label_new(label->probe, label->name, label->title);
}

void results_copy_plan(Results *plan, const Results *results)
{
    for (size_t i = 0; i < results->sweep_count; i++) {
        const Sweep *sweep = &results->sweeps[i];
        Sweep *copy = ARRAY_PUSH(plan->sweeps, plan->sweep_count);
        *copy = (Sweep){copy_label(&sweep->label), sweep->base, .budget = sweep->budget};
        Error impossible = {0};
        for (size_t axis = 0; axis < sweep->range_count; axis++)
            sweep_add_range(copy, sweep->ranges[axis].text, &impossible);
    }
    for (size_t i = 0; i < results->edge_count; i++) {
        Edge *copy = ARRAY_PUSH(plan->edges, plan->edge_count);
        *copy = edge_without_trials(&results->edges[i]);
        copy->label = copy_label(&results->edges[i].label);
        copy->reported = UNKNOWN;
    }
    for (size_t i = 0; i < results->observation_count; i++) {
        const Observation *observation = &results->observations[i];
        *ARRAY_PUSH(plan->observations, plan->observation_count) = (Observation){
            copy_label(&observation->label), observation->launch, observation->api, detail_blank()};
    }
    for (size_t i = 0; i < results->omission_count; i++)
        *ARRAY_PUSH(plan->omissions, plan->omission_count) = copy_label(&results->omissions[i]);
}

/* Sweeps, edges and observations all begin with their label, so one loop serves them. */
typedef struct {
    char *items;
    size_t count, size;
} Labelled;

#define LABELLED(array, count) ((Labelled){(char *)(array), count, sizeof *(array)})

static Label *label_at(Labelled list, size_t index)
{
    return (Label *)(list.items + index * list.size);
}

static const void *find(Labelled list, const Label *label)
{
    for (size_t i = 0; i < list.count; i++)
        if (label_equal(label_at(list, i), label))
            return label_at(list, i);
    return NULL;
}

const Sweep *results_sweep(const Results *results, const Label *label)
{
    return find(LABELLED(results->sweeps, results->sweep_count), label);
}

const Edge *results_edge(const Results *results, const Label *label)
{
    return find(LABELLED(results->edges, results->edge_count), label);
}

const Observation *results_observation(const Results *results, const Label *label)
{
    return find(LABELLED(results->observations, results->observation_count), label);
}

const Label *results_repeated_label(const Results *results)
{
    const Labelled lists[] = {LABELLED(results->sweeps, results->sweep_count),
                              LABELLED(results->edges, results->edge_count),
                              LABELLED(results->observations, results->observation_count)};
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++) {
            const Label *label = label_at(lists[list], i);
            for (size_t other = 0; other <= list; other++) {
                const void *first = find(lists[other], label);
                if (first && first != label)
                    return label;
            }
        }
    }
    return NULL;
}

static bool has_probe(Labelled list, const char *probe)
{
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(label_at(list, i)->probe, probe))
            return true;
    return false;
}

bool results_have_probe(const Results *results, const char *probe)
{
    return has_probe(LABELLED(results->sweeps, results->sweep_count), probe) ||
           has_probe(LABELLED(results->edges, results->edge_count), probe) ||
           has_probe(LABELLED(results->observations, results->observation_count), probe) ||
           has_probe(LABELLED(results->omissions, results->omission_count), probe);
}

static void release_sweep(Label *label)
{
    sweep_release((Sweep *)label);
}

static void release_edge(Label *label)
{
    edge_release((Edge *)label);
}

static size_t keep(Labelled list, void (*release)(Label *), const char *const *names, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (text_find(names, count, label_at(list, i)->probe) >= 0 ||
            text_find(names, count, label_id(label_at(list, i)).text) >= 0)
            memmove(label_at(list, kept++), label_at(list, i), list.size);
        else
            release(label_at(list, i));
    }
    return kept;
}

void results_keep(Results *results, const char *const *names, size_t count)
{
    results->sweep_count =
        keep(LABELLED(results->sweeps, results->sweep_count), release_sweep, names, count);
    results->edge_count =
        keep(LABELLED(results->edges, results->edge_count), release_edge, names, count);
    results->observation_count = keep(LABELLED(results->observations, results->observation_count),
                                      label_release, names, count);
    results->omission_count =
        keep(LABELLED(results->omissions, results->omission_count), label_release, names, count);
}

static void tally_cell(Tally *tally, Cell cell, size_t repeat)
{
    tally->cells += repeat;
    tally->working += cell_works(cell) ? repeat : 0;
    tally->faults += cell_is_fault(cell) ? repeat : 0;
    tally->missing += cell_is_missing(cell) ? repeat : 0;
    tally->unexplained += cell.cause == CAUSE_UNEXPLAINED ? repeat : 0;
    tally->remarks[cell.remark] += repeat;
}

static void tally_cells(Tally *tally, const Cells *cells)
{
    for (size_t i = 0; i < cells->run_count; i++) {
        const Run *run = &cells->runs[i];
        tally_cell(tally, run->cell, run->end - cells_run_start(cells, run));
    }
}

Tally results_tally(const Results *results)
{
    Tally tally = {0};
    for (size_t i = 0; i < results->sweep_count; i++)
        tally_cells(&tally, &results->sweeps[i].cells);
    for (size_t i = 0; i < results->edge_count; i++)
        for (size_t trial = 0; trial < results->edges[i].trial_count; trial++)
            tally_cell(&tally, results->edges[i].trials[trial].cell, 1);
    for (size_t i = 0; i < results->observation_count; i++)
        tally_cell(&tally, results->observations[i].detail.cell, 1);
    return tally;
}
