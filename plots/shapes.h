/* A picture as few rectangles and lines, in cell positions. Drawing cell by cell makes huge files.
 */
#pragma once

#include "model/model.h"
#include "plots/raster.h"

/* From (left, bottom) up to but not including (right, top). */
typedef struct {
    size_t left, right, bottom, top;
    uint8_t ink;
} Box;

typedef struct {
    Raster raster;
    Box *boxes;
    size_t box_count;
    Box *outline; /* the documented limit: boxes without width or without height */
    size_t outline_count;
    Model documented; /* set if there is an outline */
} Shapes;

/* Bins as finely as `most_shapes` allows. */
Shapes shapes_make(const Picture *picture, size_t most_shapes);
void shapes_release(Shapes *shapes);

/* The largest value that the documents allow along a line of the outline, even if the axis steps
 * over it. UNKNOWN if the line is not one upper limit from end to end. */
int64_t shapes_limit_at(const Shapes *shapes, const Picture *picture, const Box *line);
