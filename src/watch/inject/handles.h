/* Kernels by name. A runtime before 13 rejects a bad shape without calling the driver, and then the
 * name is all that leads to the kernel's handle. */
#pragma once

#include <cuda.h>

/* `context` is NULL for a CUkernel, which belongs to none. */
void handles_remember(const char *name, CUcontext context, void *handle);

/* NULL if no kernel has this name, or several do. */
void *handles_find(const char *name, CUcontext context);
