/* GPUs by name. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char name[64];
    char variant[40]; /* form factor and memory, which can change the SM count */
    int64_t capability;
    int64_t sm_count;
} Gpu;

extern Gpu *known_gpus;
extern size_t known_gpu_count;

/* Takes a name as people type it or as nvidia-smi prints it. The SM count is UNKNOWN where the
 * name leaves it open. A name that leaves the capability open is refused. */
bool gpus_find(const char *name, Gpu *gpu, Error *error);
