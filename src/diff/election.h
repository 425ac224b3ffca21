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
