#include "plots/raster.h"

static size_t step_to_fit(size_t extent, size_t most)
{
    size_t step = 1;
    while (step < extent && (extent + step - 1) / step > most)
        step *= 2;
    return step;
}

static void mark_holes(const Picture *picture, uint8_t *row, size_t width)
{
    size_t first = 0;
    while (first < width && !ink_works(&picture->inks[row[first]]))
        first++;
    while (width > first && !ink_works(&picture->inks[row[width - 1]]))
        width--;
    for (size_t i = first; i < width; i++)
        if (picture->inks[row[i]].tone == TONE_BAD)
            row[i] = picture->hole_ink;
}

/* The steps of a scale that one bin holds. */
typedef struct {
    uint8_t lowest, highest;
    size_t sum, count;
} Mix;

static void add_to_mix(Mix *mix, uint8_t step)
{
    if (mix->count == 0 || step < mix->lowest)
        mix->lowest = step;
    if (step > mix->highest)
        mix->highest = step;
    mix->sum += step;
    mix->count++;
}

/* Of its numbers, a bin shows the one farthest from their mean, so that an outlier is what shows.
 * A bin with a failure shows the failure instead. */
static void show_outliers(const Picture *picture, const Mix *mixes, uint8_t *tiles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Mix *mix = &mixes[i];
        if (mix->count > 0 && !ink_fails(&picture->inks[tiles[i]]))
            tiles[i] = 2 * mix->sum >= (mix->lowest + mix->highest) * mix->count ? mix->lowest
                                                                                 : mix->highest;
    }
}

Raster raster_make(const Picture *picture, size_t most_columns, size_t most_rows)
{
    size_t width = sweep_extent(picture->sweep, 0);
    size_t height = sweep_extent(picture->sweep, 1);
    Raster raster = {.column_step = step_to_fit(width, most_columns),
                     .row_step = step_to_fit(height, most_rows)};
    raster.columns = (width + raster.column_step - 1) / raster.column_step;
    raster.rows = (height + raster.row_step - 1) / raster.row_step;
    raster.tiles = memory_zeroed(raster.columns, raster.rows);

    AUTO_FREE uint8_t *cells = memory_zeroed(width, 1);
    AUTO_FREE Mix *mixes =
        memory_zeroed(picture->scale ? raster.columns * raster.rows : 0, sizeof *mixes);
    int shift = __builtin_ctzl(raster.column_step);
    for (size_t y = 0; y < height; y++) {
        picture->paint(picture, picture_first_cell(picture, y), width, cells);
        for (size_t x = 0; x < width; x++)
            raster.cell_counts[cells[x]]++;
        if (picture->hole_ink && raster_is_binned(&raster))
            mark_holes(picture, cells, width);
        uint8_t *tiles = raster_row(&raster, y / raster.row_step);
        for (size_t x = 0; x < width; x++) {
            if (cells[x] > tiles[x >> shift])
                tiles[x >> shift] = cells[x];
            if (picture->scale && picture->inks[cells[x]].tone == TONE_VALUE)
                add_to_mix(&mixes[y / raster.row_step * raster.columns + (x >> shift)], cells[x]);
        }
    }
    if (picture->scale)
        show_outliers(picture, mixes, raster.tiles, raster.columns * raster.rows);
    for (size_t i = 0; i < raster.columns * raster.rows; i++)
        raster.shown[raster.tiles[i]] = true;
    return raster;
}
