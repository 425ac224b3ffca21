/* A model inferred from results, for a GPU that no table knows. */
#pragma once

#include "model/model.h"
#include "results/results.h"

/* How registers are handed out. */
typedef struct {
    int64_t unit;        /* a warp gets a multiple of this many */
    int64_t granularity; /* a block is charged for a multiple of this many warps */
    int64_t per_block;
} Allocation;

/* From the plane of registers by threads alone. Returns how many allocations fit its every row, and
 * gives the first: where there are several, they predict the same launches. */
size_t infer_allocation(const Results *results, Allocation *allocation);

/* What launches showed, and UNKNOWN for the rest. */
Limits infer_measured(const Results *results);

/* The reported limits, corrected and completed by whatever was measured. */
Limits infer_limits(const Results *results);

/* The model that judges a run: the documented and reported limits or,
 * for a GPU that no table knows, the inferred ones. */
Model infer_judge(const Results *results);

/* Names each rejection's cause again by that model, which exists only once the run is over. */
void infer_causes(Results *results);
