/* The driver's JIT compiles one kernel at a time in a process. Helper processes compile side by
 * side into the driver's own cache, where the worker then finds their work. Any that fails costs
 * only time. */
#pragma once

#include "gpu/channel.h"

typedef struct {
    Bytes ptx;
    int64_t max_regs; /* UNKNOWN for no cap */
} JitSource;

/* False if interrupted. */
bool jit_helpers_compile(const char *selector, JitSource *sources, size_t count, Error *error);
