#include "plots/gnuplot_scale.h"

#include "base/escape.h"
#include "base/memory.h"
#include "plots/gnuplot_axis.h"
#include "results/sweep.h"

#include <string.h>

enum {
    MOST_BAR_LABELS = 16,
    MOST_NUMBERS = 600 /* keeps an SVG small */
};

/* Drawn as rectangles, because its steps need not be equal. */
void gnuplot_write_colour_bar(FILE *out, const Picture *picture, const char *heading, double left,
                              double bottom, double height)
{
    const Scale *scale = picture->scale;
    double step_height = height / (double)(scale->count ? scale->count : 1);
    size_t period = scale->count / (MOST_BAR_LABELS + 1) + 1;
    for (size_t i = 0; i < scale->count; i++) {
        double low = bottom + (double)i * step_height;
        fprintf(out,
                "set object rectangle from screen %g, screen %g to screen %g, screen %g noclip "
                "fillcolor rgb '%s' fillstyle solid 1 noborder\n",
                left, low, left + 0.025, low + step_height, scale->steps[i].colour);
        if ((scale->count - 1 - i) % period == 0)
            fprintf(out, "set label '%s' at screen %g, screen %g left font ',10'\n",
                    scale->steps[i].label, left + 0.032, low + step_height / 2);
    }
    if (!heading)
        return;
    fputs("set label ", out);
    escape_gnuplot(out, heading);
    fprintf(out, " at screen %g, screen %g left font ',11'\n", left, bottom + height + 0.03);
}

static bool is_dark(const char *colour)
{
    long rgb = strtol(colour + 1, NULL, 16);
    return 3 * (rgb >> 16) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff) < 1250;
}

static void write_number(FILE *out, const Picture *picture, const Box *box, const char *text)
{
    const Sweep *sweep = picture->sweep;
    const Range *y = sweep->range_count > 1 ? &sweep->ranges[1] : NULL;
    fprintf(out, "%.15g %.15g %s %d\n", gnuplot_middle(sweep->ranges, box->left, box->right),
            gnuplot_middle(y, box->bottom, box->top), text,
            is_dark(picture->inks[box->ink].colour) ? 0xffffff : 0);
}

void gnuplot_write_numbers(FILE *out, const Picture *picture, const Shapes *shapes, double columns,
                           double lines)
{
    const Raster *raster = &shapes->raster;
    double cell_columns = columns / (double)sweep_extent(picture->sweep, 0);
    double cell_lines = lines / (double)sweep_extent(picture->sweep, 1);
    bool in_every_cell = raster->column_step * raster->row_step == 1 &&
                         raster->columns * raster->rows <= MOST_NUMBERS && cell_lines >= 1 &&
                         cell_columns >= (double)picture_number_width(picture) + 0.5;
    for (size_t i = 0; in_every_cell && i < raster->columns * raster->rows; i++) {
        size_t x = i % raster->columns;
        size_t y = i / raster->columns;
        if (picture->inks[raster->tiles[i]].tone == TONE_VALUE)
            write_number(out, picture, &(Box){x, x + 1, y, y + 1, raster->tiles[i]},
                         picture_number_text(picture, x, y).text);
    }
    /* Otherwise a box of equal cells gets it once, if the box is large enough. */
    FOR_EACH (box, shapes->boxes, in_every_cell ? 0 : shapes->box_count) {
        const Ink *ink = &picture->inks[box->ink];
        bool is_one_number = ink->tone == TONE_VALUE && picture->scale->steps[box->ink].low ==
                                                            picture->scale->steps[box->ink].high;
        if (is_one_number && (double)(box->top - box->bottom) * cell_lines >= 1 &&
            (double)(box->right - box->left) * cell_columns >= (double)strlen(ink->label) + 0.5)
            write_number(out, picture, box, ink->label);
    }
}
