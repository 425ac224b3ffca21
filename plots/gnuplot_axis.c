#include "plots/gnuplot_axis.h"

#include "base/escape.h"

#include <math.h>

/* A double cannot tell neighbouring values apart beyond this. */
#define LARGEST_EXACT (INT64_C(1) << 48)

static Spacing spacing_of(const Range *range)
{
    bool usable = range && range->count > 1 && range_value(range, range->count - 1) < LARGEST_EXACT;
    return usable ? range->spacing : SPACING_IRREGULAR;
}

static double coordinate(const Range *range, double position)
{
    if (spacing_of(range) == SPACING_IRREGULAR)
        return position;
    double first = (double)range_value(range, 0);
    double second = (double)range_value(range, 1);
    if (range->spacing == SPACING_GEOMETRIC)
        return first * pow(second / first, position);
    return first + position * (second - first);
}

double gnuplot_border(const Range *range, size_t position)
{
    return coordinate(range, (double)position - 0.5);
}

double gnuplot_middle(const Range *range, size_t low, size_t high)
{
    return coordinate(range, (double)(low + high) / 2 - 0.5);
}

/* Ticks fall on round values where the range has them: fives on a short count, else powers of two.
 */
static size_t first_tick(const Range *range, size_t most_ticks, size_t *period)
{
    bool even = spacing_of(range) == SPACING_EVEN;
    int64_t step = even ? range_value(range, 1) - range_value(range, 0) : 0;
    bool decimal = step == 1 && range->count > 2 * most_ticks && range->count <= 100;
    *period = decimal ? 5 : 1;
    while (range->count > *period * most_ticks)
        *period *= 2;
    if (even)
        for (size_t position = 0; position < *period; position++)
            if (range_value(range, position) % (step * (int64_t)*period) == 0)
                return position;
    return (range->count - 1) % *period;
}

void gnuplot_write_axis(FILE *out, char letter, const Range *range, size_t most_ticks)
{
    fprintf(out, "set %crange [%.15g:%.15g]\n", letter, gnuplot_border(range, 0),
            gnuplot_border(range, range ? range->count : 1));
    if (!range) {
        fprintf(out, "unset %ctics\n", letter);
        return;
    }
    if (spacing_of(range) == SPACING_GEOMETRIC)
        fprintf(out, "set logscale %c 2\n", letter);
    fprintf(out, "set %clabel ", letter);
    escape_gnuplot(out, range->axis->label);

    fprintf(out, "\nset %ctics (", letter);
    size_t period;
    size_t first = first_tick(range, most_ticks, &period);
    for (size_t position = first; position < range->count; position += period)
        fprintf(out, "%s'%s' %.15g", position == first ? "" : ", ", tick_text(range, position).text,
                coordinate(range, (double)position));
    fputs(")\n", out);
}

void gnuplot_write_builds(FILE *out, const Sweep *sweep)
{
    enum {
        MOST_ROWS = 30
    };
    const Range *caps = sweep_caps(sweep);
    size_t period = (caps->count + MOST_ROWS - 1) / MOST_ROWS;
    /* gnuplot would put the axis's label beyond these long ticks, and off the picture. */
    fputs("set lmargin 21\nunset ylabel\nset label 'maxrregcount' at screen 0.025, graph 0.5 "
          "center rotate\n"
          "set ytics font ',10' (",
          out);
    for (size_t position = 0; position < caps->count; position += period)
        fprintf(out, "%s'(%s)  %ld' %.15g", position ? ", " : "",
                sweep_build_text(&sweep->builds[position]).text, range_value(caps, position),
                coordinate(caps, (double)position));
    fputs(")\n", out);
}
