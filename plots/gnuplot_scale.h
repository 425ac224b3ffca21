/* What a heat map has beyond a plane's boxes: a colour bar, and the numbers where they fit. */
#pragma once

#include "plots/scale.h"
#include "plots/shapes.h"

/* The bar is placed in screen coordinates, from (left, bottom) up by `height`. It may have no
 * heading. */
void gnuplot_write_colour_bar(FILE *out, const Picture *picture, const char *heading, double left,
                              double bottom, double height);

/* Rows of "x y text colour". The plane is `columns` characters wide and `lines` high. */
void gnuplot_write_numbers(FILE *out, const Picture *picture, const Shapes *shapes, double columns,
                           double lines);
