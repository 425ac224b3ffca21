/* NVML, loaded at run time. A container may lack it, and then nothing is known. */
#pragma once

#include "launch/details.h"

/* By UUID, because NVML counts devices differently. The device's context must be current. */
void nvml_open(const char *uuid);

void nvml_describe(Details *details);

/* The GPU memory of this process alone, or UNKNOWN. */
int64_t nvml_own_bytes(void);
