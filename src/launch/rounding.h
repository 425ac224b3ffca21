/* The smallest and finest needs that a checking kernel can have. */
#pragma once

#include "launch/launch.h"

enum {
    SMALLEST_REGS = 24,        /* ptxas raises any lower cap to this */
    SMALLEST_PARAM_BYTES = 12, /* the report's address and a token */
    LOCAL_STEP_BYTES = 8,
    STATIC_SHARED_STEP_BYTES = 16, /* only in a kernel that also has dynamic shared memory */
};

/* Raises the needs to ones that can be built. True if any was raised. */
bool launch_round_up(Launch *launch);
