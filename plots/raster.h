/* A picture cut down to a size that can be drawn. A bin takes the worst ink among its cells. */
#pragma once

#include "plots/picture.h"

typedef struct {
    size_t columns, rows;
    size_t column_step, row_step; /* cells in a bin */
    uint8_t *tiles;
    size_t cell_counts[INK_LIMIT];
    bool shown[INK_LIMIT];
} Raster;

/* Bins by powers of two, which is where CUDA's edges tend to fall. Free its tiles. */
Raster raster_make(const Picture *picture, size_t most_columns, size_t most_rows);

static inline bool raster_is_binned(const Raster *raster)
{
    return raster->column_step * raster->row_step > 1;
}

static inline uint8_t *raster_row(const Raster *raster, size_t row)
{
    return raster->tiles + row * raster->columns;
}

/* The position of a bin's last cell, on an axis of `extent` cells. */
static inline size_t raster_bin_end(size_t bin, size_t step, size_t extent)
{
    return ((bin + 1) * step < extent ? (bin + 1) * step : extent) - 1;
}
