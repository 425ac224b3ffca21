#include "plots/shapes.h"

#include "model/predict.h"

enum {
    FINEST_BINS = 2048,
    MOST_CHECKED = 64 /* values beyond a limit */
};

/* Runs of equal tiles become boxes, which grow upward while the run above is the same. */
static void merge_tiles(const uint8_t *tiles, size_t columns, size_t rows, Box **boxes,
                        size_t *count)
{
    /* For each column, one more than the index of the latest box that starts in it. */
    AUTO_FREE size_t *latest = memory_zeroed(columns, sizeof *latest);
    for (size_t row = 0; row < rows; row++, tiles += columns) {
        for (size_t left = 0, right = 0; left < columns; left = right) {
            while (right < columns && tiles[right] == tiles[left])
                right++;
            Box *below = latest[left] ? &(*boxes)[latest[left] - 1] : NULL;
            if (below && below->top == row && below->right == right && below->ink == tiles[left]) {
                below->top++;
            } else {
                *ARRAY_PUSH(*boxes, *count) = (Box){left, right, row, row + 1, tiles[left]};
                latest[left] = *count;
            }
        }
    }
}

static uint8_t *documented_tiles(const Picture *picture, const Raster *raster, const Model *model)
{
    uint8_t *works = memory_zeroed(raster->columns, raster->rows);
    for (size_t row = 0; row < raster->rows; row++) {
        size_t y = raster_bin_end(row, raster->row_step, sweep_extent(picture->sweep, 1));
        for (size_t column = 0; column < raster->columns; column++) {
            size_t x = raster_bin_end(column, raster->column_step, sweep_extent(picture->sweep, 0));
            Launch launch = sweep_launch(picture->sweep, picture_first_cell(picture, y) + x);
            works[row * raster->columns + column] = cell_works(model_predict(model, &launch));
        }
    }
    return works;
}

/* Adds the borders between tiles that differ, vertical or horizontal ones. */
static void trace_borders(Shapes *shapes, const uint8_t *works, bool vertical)
{
    size_t columns = shapes->raster.columns;
    size_t across = vertical ? columns : shapes->raster.rows;
    size_t along = vertical ? shapes->raster.rows : columns;
    for (size_t line = 1; line < across; line++) {
        size_t start = 0;
        for (size_t at = 0; at <= along; at++) {
            size_t tile = vertical ? at * columns + line : line * columns + at;
            if (at < along && works[tile] != works[tile - (vertical ? 1 : columns)])
                continue;
            if (at > start)
                *ARRAY_PUSH(shapes->outline, shapes->outline_count) =
                    vertical ? (Box){line, line, start, at, 0} : (Box){start, at, line, line, 0};
            start = at + 1;
        }
    }
}

static size_t to_cells(size_t bins, size_t step, size_t extent)
{
    return bins * step < extent ? bins * step : extent;
}

static void scale_to_cells(Box *boxes, size_t count, const Raster *raster, const Sweep *sweep)
{
    FOR_EACH (box, boxes, count) {
        box->left = to_cells(box->left, raster->column_step, sweep_extent(sweep, 0));
        box->right = to_cells(box->right, raster->column_step, sweep_extent(sweep, 0));
        box->bottom = to_cells(box->bottom, raster->row_step, sweep_extent(sweep, 1));
        box->top = to_cells(box->top, raster->row_step, sweep_extent(sweep, 1));
    }
}

static Shapes shapes_at(const Picture *picture, size_t most_bins)
{
    Shapes shapes = {.raster = raster_make(picture, most_bins, most_bins)};
    const Raster *raster = &shapes.raster;
    merge_tiles(raster->tiles, raster->columns, raster->rows, &shapes.boxes, &shapes.box_count);
    if (picture->setup && model_documented(picture->setup, &shapes.documented)) {
        AUTO_FREE uint8_t *works = documented_tiles(picture, raster, &shapes.documented);
        trace_borders(&shapes, works, true);
        trace_borders(&shapes, works, false);
    }
    scale_to_cells(shapes.boxes, shapes.box_count, raster, picture->sweep);
    scale_to_cells(shapes.outline, shapes.outline_count, raster, picture->sweep);
    return shapes;
}

Shapes shapes_make(const Picture *picture, size_t most_shapes)
{
    for (size_t most_bins = FINEST_BINS;; most_bins /= 2) {
        Shapes shapes = shapes_at(picture, most_bins);
        /* In the bytes of SVG that they take, a line is half a box, and an alarm has a marker too.
         */
        size_t weight = shapes.box_count + shapes.outline_count / 2;
        FOR_EACH (box, shapes.boxes, shapes.box_count)
            weight += picture->inks[box->ink].tone == TONE_ALARM;
        if (weight <= most_shapes)
            return shapes;
        shapes_release(&shapes);
    }
}

void shapes_release(Shapes *shapes)
{
    free(shapes->raster.tiles);
    free(shapes->boxes);
    free(shapes->outline);
}

static bool works_at(const Model *model, Launch launch, const Axis *axis, int64_t value)
{
    axis_set(axis, &launch, value);
    return cell_works(model_predict(model, &launch));
}

/* The upper limit between a cell and the one before it on an axis, or UNKNOWN. */
static int64_t limit_before(const Model *model, const Sweep *sweep, size_t cell, size_t axis)
{
    const Range *range = &sweep->ranges[axis];
    size_t border = sweep_position(sweep, cell, axis);
    Launch launch = sweep_launch(sweep, cell);
    int64_t works = range_value(range, border - 1);
    int64_t fails = range_value(range, border);
    if (range == sweep_caps(sweep) || !works_at(model, launch, range->axis, works) ||
        (border > 1 && !works_at(model, launch, range->axis, range_value(range, border - 2))))
        return UNKNOWN;
    for (size_t at = border; at < range->count && at < border + MOST_CHECKED; at++)
        if (works_at(model, launch, range->axis, range_value(range, at)))
            return UNKNOWN;
    while (fails - works > 1) {
        int64_t middle = works + (fails - works) / 2;
        if (works_at(model, launch, range->axis, middle))
            works = middle;
        else
            fails = middle;
    }
    /* A grid that its cluster does not divide fails too, yet a larger one may work. */
    for (int64_t step = 1; step <= MOST_CHECKED; step++)
        if (works_at(model, launch, range->axis, number_add(works, step)))
            return UNKNOWN;
    return works;
}

int64_t shapes_limit_at(const Shapes *shapes, const Picture *picture, const Box *line)
{
    bool is_vertical = line->left == line->right;
    size_t axis = is_vertical ? 0 : 1;
    size_t first = picture_first_cell(picture, line->bottom) + line->left;
    size_t last = is_vertical ? picture_first_cell(picture, line->top - 1) + line->left
                              : picture_first_cell(picture, line->bottom) + line->right - 1;
    int64_t limit = limit_before(&shapes->documented, picture->sweep, first, axis);
    return limit == limit_before(&shapes->documented, picture->sweep, last, axis) ? limit : UNKNOWN;
}
