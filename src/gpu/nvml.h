/* NVML, loaded at run time. A container may lack it, and then nothing is filled in. */
#pragma once

#include "launch/details.h"

/* By UUID, because NVML counts devices differently. */
void nvml_describe(const char *uuid, Details *details);
