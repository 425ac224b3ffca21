/* What is usual for one kind of GPU: each part as most of the runs that have it found it, and the
 * commonest set-up. A GPU cannot grow, so only those with the most SMs and memory vote. */
#pragma once

#include "results/results.h"

typedef struct PartBallot PartBallot;
typedef struct SetupCandidate SetupCandidate;

/* Starts zeroed. */
typedef struct {
    PartBallot *parts;
    size_t part_count;
    SetupCandidate *setups;
    size_t setup_count;
} Election;

/* May take parts out of the results, which are then only good for releasing. */
void election_vote(Election *election, Results *results, const char *path);

/* Releases the election. A part that only one run has is left out. Returns the path of a run with
 * the winning set-up. */
const char *election_conclude(Election *election, Results *winner);

typedef struct CostPool CostPool;

/* What launches typically cost: the median of the runs that have each value. Host times are kept
 * apart for each CPU. Starts zeroed. */
typedef struct {
    CostPool *pools;
    size_t count;
} Typical;

void typical_add(Typical *typical, const Results *results);
/* After the last run was added. */
void typical_conclude(Typical *typical);
/* Gives `reference` the typical costs on hosts like that of `setup`. A value that only one run has
 * is left out, as there is nothing to compare it with. */
void typical_apply(const Typical *typical, Results *reference, const Setup *setup);
void typical_release(Typical *typical);
