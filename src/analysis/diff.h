/* What differs in behaviour between two runs. */
#pragma once

#include "analysis/change.h"

typedef struct {
    Setup old, new;
    Change *changes;
    size_t change_count;
    /* Every changed error came through the runtime, and the driver API's answers stayed. */
    bool only_runtime_errors;
} Diff;

Diff diff_results(const Results *old, const Results *new);
void diff_release(Diff *diff);

Result diff_result(const Diff *diff, bool strict);

/* Whether the GPU did something else in this edge's two searches. */
bool diff_edge_changed(const Sides *sides, const Edge *old, const Edge *new);
