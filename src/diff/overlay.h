/* Pictures of two runs laid over each other. */
#pragma once

#include "diff/compare_cells.h"
#include "plots/picture.h"

/* What the pictures are painted from; it must outlive them. */
typedef struct {
    Results older, newer;
    ModelPair models;
} Overlay;

/* Adds each comparable plane in which something differs, the harmless ones last. */
void overlay_add_pictures(Pictures *pictures, const Overlay *overlay);
