/* A part's samples in a results file. */
#pragma once

#include "base/json.h"
#include "results/part.h"

json_t *series_to_json(const Part *part);

/* The quantity comes before the axes, which it limits. `series` is NULL for a part without one. */
bool series_read_quantity(json_t *series, Part *part, Error *error);
bool series_read_samples(json_t *series, Part *part, Error *error);
