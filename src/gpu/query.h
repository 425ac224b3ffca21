/* What the driver says about itself, its devices and their kernels. */
#pragma once

#include "gpu/driver.h"
#include "launch/launch.h"
#include "launch/setup.h"

bool query_devices(Device *devices, size_t *count, Error *error);

/* `selector` is an index, or a UUID or the start of one. */
bool query_device(const char *selector, Device *device, Error *error);

void query_versions(Setup *setup);

/* These need a current context, and give UNKNOWN if the driver has no answer. */
int64_t query_free_bytes(void);
int64_t query_stack_bytes(void);
int64_t query_attribute(CUfunction function, CUfunction_attribute attribute);

Resources query_resources(CUfunction function);
