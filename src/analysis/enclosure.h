/* Tells a hole from an edge. Larger launches ask for more, so a failure is a hole if a launch that
 * is larger along its row or its column works. */
#pragma once

#include "results/sweep.h"

/* One past the last position that works, in each row and column of the plane last asked about. */
typedef struct {
    const Sweep *sweep;
    size_t plane;
    uint32_t *row_ends, *column_ends;
} Enclosure;

Enclosure enclosure_make(const Sweep *sweep);
bool enclosure_holds(Enclosure *enclosure, size_t index);
void enclosure_release(Enclosure *enclosure);
