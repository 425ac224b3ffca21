/* What differs in behaviour between two runs. */
#pragma once

#include "diff/change.h"
#include "diff/compare_cells.h"

typedef struct {
    Setup older, newer;
    Change *changes;
    size_t change_count;
    /* Every changed error came through the runtime, and the driver API's answers stayed. */
    bool only_runtime_errors;
    bool compared_nothing; /* no launch was tried in both */
} Diff;

Diff diff_results(const Results *older, const Results *newer);
/* Adds that the device's host has fewer GPUs than it had, or than its like have. */
void diff_note_gpu_count(Diff *diff, int64_t older, int64_t newer);
void diff_release(Diff *diff);

Conclusion diff_conclusion(const Diff *diff, bool strict);

/* Whether the GPU did something else in this edge's two searches. */
bool diff_edge_changed(const ModelPair *models, const Edge *older, const Edge *newer);
