/* What differs in behaviour between two runs. */
#pragma once

#include "diff/change.h"
#include "diff/compare_cells.h"

enum {
    DEFAULT_TOLERANCE_PERCENT = 25
};

/* One part's times, by its first cell, which is its smallest launch. */
typedef struct {
    Phrase id;
    const Quantity *quantity;
    double older, newer;
    double noise_percent; /* the smallest change that could have been seen */
} Timing;

typedef struct {
    Setup older, newer;
    Timing *timings;
    size_t timing_count;
    bool lacks_costs; /* the older run did not measure them */
    TextList notes;   /* the runs' own, where values were skipped: they say why */
    Change *changes;
    size_t change_count;
    /* Every changed error came through the runtime, and the driver API's answers stayed. */
    bool only_runtime_errors;
    bool compared_nothing; /* no launch was tried in both */
} Diff;

Diff diff_within(const Results *older, const Results *newer, double tolerance_percent);
/* With the default tolerance. */
Diff diff_results(const Results *older, const Results *newer);
/* Leaves out the times that only wavered, and the table of times. */
void diff_drop_harmless_times(Diff *diff);
bool diff_has(const Diff *diff, ChangeKind kind);
/* Adds that the device's host has fewer GPUs than it had, or than its like have. */
void diff_note_gpu_count(Diff *diff, int64_t older, int64_t newer);
void diff_release(Diff *diff);

Verdict diff_conclusion(const Diff *diff, bool strict);

/* Whether the GPU did something else in this edge's two searches. */
bool diff_edge_changed(const ModelPair *models, const Edge *older, const Edge *newer);
