/* Kernels in a cubin, fatbin, object, library or executable, from `cuobjdump -elf`: the only report
 * that has launch bounds, parameter sizes and cluster shapes. */
#pragma once

#include "inspect/found.h"

bool binary_read(const char *path, FoundKernels *kernels, Error *error);
