#pragma once

#include "plots/picture.h"

typedef enum {
    CANVAS_SCRIPT, /* for the user to run; it writes a PNG named after the picture */
    CANVAS_PNG,
    CANVAS_SVG,
    CANVAS_PDF,
    CANVAS_INSET, /* a small SVG without captions or legend, for a page that has its own */
} Canvas;

/* Makes one file's contents for each picture; the caller frees them, also on failure. Only
 * CANVAS_SCRIPT works without gnuplot. */
bool gnuplot_render(const Pictures *pictures, Canvas canvas, Bytes *files, Error *error);

/* What a legend must list for a picture on CANVAS_INSET. */
typedef struct {
    bool inks[INK_LIMIT];
    bool outline;
    bool binned;
} InsetKey;

InsetKey gnuplot_inset_key(const Picture *picture);
