/* The values that a sweep gives one axis, in ascending order. */
#pragma once

#include "launch/axis.h"

/* The most cells in one sweep, and so the most values on one axis. */
#define CELL_LIMIT 50000000

typedef enum {
    SPACING_EVEN,
    SPACING_GEOMETRIC,
    SPACING_IRREGULAR,
} Spacing;

typedef struct {
    const Axis *axis;
    char *text; /* as written: "threads=32:1024:32" */
    size_t count;
    Spacing spacing;
    int64_t first, step; /* an even range is computed, so it takes no memory */
    int64_t *values;     /* any other is listed */
    size_t listed;       /* how many values that took, with any repeats */
} Range;

/* Reads AXIS=RANGE. Release the range whether or not this succeeds. */
bool range_parse(const char *text, Range *range, Error *error);
void range_release(Range *range);

static inline int64_t range_value(const Range *range, size_t index)
{
    return range->values ? range->values[index] : range->first + (int64_t)index * range->step;
}

Phrase range_value_text(const Range *range, size_t index);
bool range_equal(const Range *a, const Range *b);
