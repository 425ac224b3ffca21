/* What an SM holds, from the blocks that were counted on it. */
#pragma once

#include "results/results.h"

/* Fills in what the residency probe settles. Registers are charged in multiples of `reg_unit`. */
void infer_sm_limits(const Results *results, int64_t reg_unit, Limits *limits);
