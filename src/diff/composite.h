#pragma once

#include "diff/fleet.h"
#include "plots/picture.h"

/* Adds composite shmoo plots, which show on how many devices each cell works: one for each sweep
 * on which a kind's devices disagree, or else, if there are no other pictures, for its largest
 * sweep. */
void composite_add_pictures(Pictures *pictures, const Fleet *fleet);
