/* Carries out a plan on any back end. */
#pragma once

#include "results/results.h"

typedef struct {
    int64_t
        shuffle_seed; /* if given, cells are tried in a random order, which must change nothing */
    void (*progress)(const char *activity, size_t done, size_t total); /* optional */
} EngineOptions;

/* Fills in the plan. If it fails, the results are still whole, with what it did not reach marked.
 */
bool engine_run(Results *results, Backend *backend, const EngineOptions *options, Error *error);

/* The number of kernels that a sweep has built. */
size_t engine_kernel_count(const Sweep *sweep);
