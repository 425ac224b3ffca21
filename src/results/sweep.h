/* A sweep: up to three axes varied over a base launch, and a cell for each combination. */
#pragma once

#include "results/part.h"

/* The probe in the label of a sweep that the user defined. */
#define OWN_SWEEP_PROBE "sweep"

enum {
    PLANE_LIMIT = 1024,    /* each is a plot */
    SAMPLE_LIMIT = 1000000 /* in a sweep, and in a file */
};

/* Adds the next axis from AXIS=RANGE, and checks it against the others and the cell limit. */
bool sweep_add_range(Sweep *sweep, const char *text, Error *error);

/* The number of values on axis 0, 1 or 2; 1 for an axis that the sweep lacks. */
size_t sweep_extent(const Sweep *sweep, size_t axis);
size_t sweep_size(const Sweep *sweep);

/* Where the cell at `index` lies on one axis. */
size_t sweep_position(const Sweep *sweep, size_t index, size_t axis);
Launch sweep_launch(const Sweep *sweep, size_t index);

/* Its maxrregcount axis, or NULL. */
const Range *sweep_caps(const Sweep *sweep);
/* Whether its kernels have live values. */
bool sweep_computes(const Sweep *sweep);

/* The compiler decides the resources of a kernel that computes, and of a user's under a cap. Such a
 * sweep has a build for each combination of the axes that change the kernel. */
bool sweep_builds_along(const Sweep *sweep, size_t axis);
size_t sweep_build_count(const Sweep *sweep);
/* The build behind a cell, or NULL. */
CappedBuild *sweep_build(const Sweep *sweep, size_t index);
/* "64/120", its registers and spill bytes. */
Phrase sweep_build_figures(const CappedBuild *build);
/* "64 regs, 120 B spilled". */
Phrase sweep_build_text(const CappedBuild *build);

/* Whether a grid was given or is swept. If not, a count of what is resident fills the GPU. */
bool sweep_has_grid(const Sweep *sweep);

/* The command that repeats it. The caller frees the text. */
char *sweep_command_line(const Sweep *sweep);

/* Tells a hole from an edge. Larger launches ask for more, so a failure is a hole if a launch that
 * is larger along its row or its column, or further on in its search, works. */

/* One past the last position that works, in each row and column of the plane last asked about.
 * Starts zeroed but for the part. */
typedef struct {
    const Part *part;
    size_t plane;
    uint32_t *row_ends, *column_ends;
} HoleMap;

bool hole_map_has(HoleMap *holes, size_t index);
void hole_map_release(HoleMap *holes);
