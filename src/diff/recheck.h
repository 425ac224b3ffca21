#pragma once

#include "results/results.h"

/* Tries everything that differs from the baseline once more, in a fresh worker. The second outcome
 * is kept, and marked flaky if it is the baseline's again; a fault is kept whichever try it was.
 * The results must come from the baseline's own plan. */
bool recheck_changes(const Results *baseline, Results *results, Backend *backend,
                     double tolerance_percent, Error *error);
