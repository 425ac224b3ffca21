/* A sweep: up to three axes varied over a base launch, and a cell for each combination. */
#pragma once

#include "launch/backend.h"
#include "launch/range.h"
#include "results/cells.h"
#include "results/label.h"

enum {
    SWEEP_AXES = 3,
    PLANE_LIMIT = 1024 /* each is a plot */
};

/* Cells run along x first, then y, then z. */
typedef struct {
    Label label;
    Launch base;
    Range ranges[SWEEP_AXES];
    size_t range_count;
    Budget budget;
    Cells cells;
} Sweep;

/* Adds the next axis from AXIS=RANGE, and checks it against the others and the cell limit. */
bool sweep_add_range(Sweep *sweep, const char *text, Error *error);
void sweep_release(Sweep *sweep);

/* The number of values on axis 0, 1 or 2; 1 for an axis that the sweep lacks. */
size_t sweep_extent(const Sweep *sweep, size_t axis);
size_t sweep_size(const Sweep *sweep);

/* Where the cell at `index` lies on one axis. */
size_t sweep_position(const Sweep *sweep, size_t index, size_t axis);
Launch sweep_launch(const Sweep *sweep, size_t index);

/* Whether two sweeps try the same launches in the same order. */
bool sweep_comparable(const Sweep *a, const Sweep *b);

/* The arguments of `shmoo sweep` that repeat it. The caller frees them. */
char *sweep_arguments(const Sweep *sweep);
