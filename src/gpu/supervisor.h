/* Sees the channel's jobs through, whatever becomes of the workers. */
#pragma once

#include "gpu/kernel_cache.h"

typedef struct {
    Worker worker;
    KernelCache cache;
    size_t fault_count;
} Supervisor;

/* `request` is REQUEST_RUN or REQUEST_INSPECT. A launch that loses a worker twice is recorded as
 * crashed or timed out. On failure the jobs that are done still hold their cells. */
bool supervisor_complete_jobs(Supervisor *supervisor, Request request, Error *error);
