/* What the driver says about itself and its devices. None of it needs a context. */
#pragma once

#include "gpu/channel.h"

bool query_devices(Device *devices, size_t *count, Error *error);

/* `selector` is an index, or a UUID or the start of one. */
bool query_device(const char *selector, Device *device, Error *error);

void query_versions(Setup *setup);
