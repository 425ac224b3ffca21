/* The calls under test, through the runtime or through the driver API. Each returns CUDA's error
 * number, which is 0 for success. */
#pragma once

#include "gpu/channel.h"
#include "gpu/driver.h"

typedef struct {
    CUlibrary library;
    CUkernel kernel;     /* the handle that the runtime takes */
    CUfunction function; /* the handle that the driver API takes */
    Api api;
    int64_t target;
    Resources measures; /* as it was loaded */
    Bytes image;

} Kernel;

/* The version of the linked cudart: 130 for 13.0. */
int64_t api_runtime_cuda(void);

bool api_start_runtime(int device_index, Error *error);

int api_set_attribute(const Kernel *kernel, CUfunction_attribute attribute, int value);
/* What the occupancy API promises of a launch; UNKNOWN if it has no answer. */
int64_t api_blocks_per_sm(const Kernel *kernel, const Launch *launch);
int64_t api_resident_clusters(const Kernel *kernel, const Launch *launch);

int api_launch(const Kernel *kernel, const Launch *launch, void **arguments, CUstream stream);
