/* What launches typically cost on one kind of GPU: the median of the runs that have each value.
 * Host times are kept apart for each CPU. */
#pragma once

#include "results/results.h"

typedef struct CostPool CostPool;

/* Starts zeroed. */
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
