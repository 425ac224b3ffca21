/* Gathers the rest of a set-up from the driver, NVML and the environment. */
#pragma once

#include "gpu/context.h"

void details_gather(Context *context, Details *details);
