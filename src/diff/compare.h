/* How one launch fared in two runs. */
#pragma once

#include "diff/change.h"
#include "model/model.h"
#include "results/results.h"

/* The models of the two runs, which know how much memory each had. */
typedef struct ModelPair {
    Model older, newer;
    bool are_predictions; /* one of them at least */
    bool same_gpu, same_cpu;
    double tolerance_percent;  /* how much slower may pass */
    double host_noise_percent; /* how unsteady both runs' host times are as a whole */
    bool was_busy;
} ModelPair;

ModelPair model_pair_of(const Results *older, const Results *newer, double tolerance_percent);

/* A rejection's cause is the model's word, so it is not compared. */
ChangeKind compare_cells(const ModelPair *models, const Launch *launch, Cell older, Cell newer);

/* A stretch of cells that did not stay the same. */
typedef struct {
    size_t first, count;
    Cell older, newer;
    ChangeKind kind;
} Stretch;

/* Moves `stretch` on to the next one before cell `end`, in two comparable sweeps. Start with an
 * empty stretch at the first cell of interest. It steps by runs, so equal sweeps cost little. */
bool compare_cells_next(const ModelPair *models, const Sweep *older, const Sweep *newer, size_t end,
                        Stretch *stretch);

/* How a part's values changed between two runs. */

/* CHANGE_NONE where either run has no value. The parts must be comparable. */
ChangeKind compare_value(const ModelPair *models, const Part *older, const Part *newer,
                         size_t index);

/* Adds each change, or for a large part the largest of each kind; and the part's timing. */
void compare_values(PartDiff *at, const Part *older, const Part *newer);

/* NAN where either run has no value. */
double change_percent(double older, double newer);
