/* How a range lies along a gnuplot axis: linear, logarithmic if it multiplies, else by position. */
#pragma once

#include "plots/picture.h"

/* The coordinate of the border below cell `position`. `range` is NULL for an axis that is absent.
 */
double gnuplot_border(const Range *range, size_t position);

/* The coordinate halfway between two such borders. */
double gnuplot_middle(const Range *range, size_t low, size_t high);

/* Sets up the axis named `letter`, 'x' or 'y'. */
void gnuplot_write_axis(FILE *out, char letter, const Range *range, size_t most_ticks);

/* Puts the registers and spills of each cap beside its row, on the y axis. */
void gnuplot_write_builds(FILE *out, const Sweep *sweep);
