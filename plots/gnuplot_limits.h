/* The value of the documented limit, written beside its line. */
#pragma once

#include "plots/shapes.h"

/* The plane is `columns` characters wide and `lines` high. A value that does not fit is left out.
 */
void gnuplot_write_limits(FILE *out, const Picture *picture, const Shapes *shapes, double columns,
                          double lines, int font_size);
