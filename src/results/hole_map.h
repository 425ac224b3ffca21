/* Tells a hole from an edge. Larger launches ask for more, so a failure is a hole if a launch that
 * is larger along its row or its column, or further on in its search, works. */
#pragma once

#include "results/sweep.h"

/* One past the last position that works, in each row and column of the plane last asked about.
 * Starts zeroed but for the part. */
typedef struct {
    const Part *part;
    size_t plane;
    uint32_t *row_ends, *column_ends;
} HoleMap;

bool hole_map_has(HoleMap *holes, size_t index);
void hole_map_release(HoleMap *holes);
