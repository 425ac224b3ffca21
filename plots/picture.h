/* One plane of inks, ready for any renderer. */
#pragma once

#include "results/results.h"

enum {
    INK_LIMIT = 24
};

typedef enum {
    TONE_GOOD,
    TONE_NEUTRAL,
    TONE_BAD,
    TONE_ALARM, /* must be seen, even as one cell in a million */
} Tone;

typedef struct {
    char symbol;
    const char *label;
    const char *colour;
    Tone tone;
} Ink;

typedef struct Picture Picture;
struct Picture {
    const Sweep *sweep;
    size_t plane; /* the position on the z axis */
    Phrase headline, toolchain;

    const Ink *inks; /* where cells share a bin, the later ink wins */
    size_t ink_count;
    uint8_t hole_ink; /* for a binned failure between cells that work; 0 if there is none */

    /* Gives the ink of each of `count` cells, from the sweep's cell `first` on. */
    void (*paint)(const Picture *picture, size_t first, size_t count, uint8_t *inks);
    const void *source;

    /* Set if the inks are this set-up's outcomes, which adds edges and the documented limit. */
    const Setup *setup;
};

typedef struct {
    Picture *list;
    size_t count;
} Pictures;

/* Adds a copy of `picture` for each plane of its sweep. */
void pictures_add_planes(Pictures *pictures, Picture picture);

size_t picture_first_cell(const Picture *picture, size_t row);
Phrase picture_title(const Picture *picture);

/* Unique among the pictures of one file, and safe in a path. */
Phrase picture_file_name(const Picture *picture);
