/* How a part's values changed between two runs. */
#pragma once

#include "diff/compare_parts.h"

/* CHANGE_NONE where either run has no value. The parts must be comparable. */
ChangeKind compare_value(const ModelPair *models, const Part *older, const Part *newer,
                         size_t index);

/* Adds one change of each kind, for all the cells of that kind. */
void compare_values(PartDiff *at, const Part *older, const Part *newer);

/* NAN where either run has no value. */
double change_percent(double older, double newer);
