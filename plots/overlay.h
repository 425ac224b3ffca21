/* Pictures of two runs laid over each other. */
#pragma once

#include "analysis/shift.h"
#include "plots/picture.h"

/* What the pictures are painted from; it must outlive them. */
typedef struct {
    const Results *old, *new;
    Sides sides;
} Overlay;

/* Adds each comparable plane in which something differs. */
void overlay_add_pictures(Pictures *pictures, const Overlay *overlay);
