/* How a part's values changed between two runs. */
#pragma once

#include "diff/compare_cells.h"

/* CHANGE_NONE where either run has no value. The parts must be comparable. */
ChangeKind compare_value(const ModelPair *models, const Part *older, const Part *newer,
                         size_t index);

/* Adds each change, or for a large part the largest of each kind; and the part's timing. */
void compare_values(PartDiff *at, const Part *older, const Part *newer);

/* NAN where either run has no value. */
double change_percent(double older, double newer);
