/* A real GPU as a back end. The calling process never initialises CUDA. */
#pragma once

#include "launch/backend.h"

enum {
    DEFAULT_TIMEOUT_S = 15,
    KERNEL_LIMIT = 4096 /* distinct kernels in one sweep */
};

typedef struct {
    const char *device; /* an index, or a UUID or the start of one */
    Api api;
    Route route;
    int64_t ptx_isa;   /* UNKNOWN for the default */
    int64_t timeout_s; /* without progress, before a launch counts as hung */
} GpuOptions;

/* NULL on failure. */
Backend *gpu_open(const GpuOptions *options, Error *error);

/* The caller frees the array. */
bool gpu_list(Device **devices, size_t *count, Error *error);
