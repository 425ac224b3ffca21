/* Everything that a run asked and found. Before the run it is the plan: the same, without cells. */
#pragma once

#include "results/edge.h"
#include "results/sweep.h"

/* One launch looked at closely. */
typedef struct {
    Label label;
    Launch launch;
    Api api; /* API_DEFAULT for the run's own */
    Detail detail;
} Observation;

typedef struct {
    Setup setup;
    bool complete;
    Sweep *sweeps;
    size_t sweep_count;
    Edge *edges;
    size_t edge_count;
    Observation *observations;
    size_t observation_count;
    Label *omissions; /* what the plan left out; the title is the reason */
    size_t omission_count;
    char **notes;
    size_t note_count;
} Results;

Api observation_api(const Observation *observation, const Setup *setup);

void results_release(Results *results);

/* Adds to `plan` all that `results` asked, without the answers. */
void results_copy_plan(Results *plan, const Results *results);

/* Each is NULL if there is none with that probe and name. */
const Sweep *results_sweep(const Results *results, const Label *label);
const Edge *results_edge(const Results *results, const Label *label);
const Observation *results_observation(const Results *results, const Label *label);

/* A label that two sweeps, edges or observations share, or NULL. */
const Label *results_repeated_label(const Results *results);

bool results_have_probe(const Results *results, const char *probe);

/* Drops all but the named probes, and the parts named as "probe/name". */
void results_keep(Results *results, const char *const *names, size_t count);

typedef struct {
    size_t cells, working, faults, missing, unexplained;
    size_t remarks[REMARK_COUNT];
} Tally;

/* Counts every launch: in sweeps, in edges and observed. */
Tally results_tally(const Results *results);
