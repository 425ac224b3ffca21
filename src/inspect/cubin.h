/* The kernels of one cubin, with all that they need and declare. */
#pragma once

#include "base/view.h"
#include "inspect/found.h"

/* Fails, and names the layout, if it is not one that this reader knows. */
bool cubin_target(View cubin, Target *target, Error *error);

/* Adds each kernel as a copy of `like`, whose target is kept if it has one. If `like` is of a
 * kernel that cannot be judged, only the names are taken. */
bool cubin_read(View cubin, const FoundKernel *like, FoundKernels *kernels, Error *error);
