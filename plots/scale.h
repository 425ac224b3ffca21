/* The steps into which a picture's numbers fall, each with an ink. */
#pragma once

#include "plots/picture.h"

enum {
    STEP_LIMIT = 32,
    DIGIT_STEPS = 10 /* for text */
};

typedef struct {
    double low, high;
    char label[48], colour[8];
    char symbol; /* 0 to be drawn as its index */
} ScaleStep;

struct Scale {
    ScaleStep steps[STEP_LIMIT];
    size_t count;

    Picture plain; /* the picture without this scale */
    Ink inks[INK_LIMIT];
};

/* A copy whose inks begin with about `most_steps` steps, or the picture itself if it has no
 * numbers. It refers to `scale`. */
Picture picture_with_scale(const Picture *picture, size_t most_steps, Scale *scale);

/* The number in a cell of the plane, as short as can be; empty if it has none. */
Phrase picture_number_text(const Picture *picture, size_t column, size_t row);
/* The length of the longest of them. */
size_t picture_number_width(const Picture *picture);
