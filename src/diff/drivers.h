/* Which drivers the devices of a fleet run. */
#pragma once

#include "launch/setup.h"
#include "report/document.h"

typedef struct {
    char kernel[32], user[32];
    int64_t cuda;
    size_t device_count;
    TextList hosts;
} DriverUse;

/* Starts zeroed. */
typedef struct {
    DriverUse *list;
    size_t count;
} Drivers;

void drivers_add(Drivers *drivers, const Setup *setup);

/* Adds a section if there are several, and returns them all as JSON. */
json_t *drivers_describe(const Drivers *drivers, Document *document);

void drivers_release(Drivers *drivers);
