/* One task on every visible GPU, side by side, each in a process of its own. */
#pragma once

#include "results/results.h"

/* `device` is an index. What it returns, from 0 to 125, comes back as the run's code. */
typedef int DeviceTask(const void *context, const char *device, Results *results);

typedef struct {
    int code;
    Results results; /* empty if the task gave none */
    Error error;     /* if its process or its results were lost */
} DeviceRun;

/* Fails only if the devices cannot be listed. The caller frees the array. */
bool fan_out(DeviceTask *task, const void *context, DeviceRun **runs, size_t *count, Error *error);
