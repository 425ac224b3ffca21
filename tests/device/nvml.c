/* NVML, from the same library. It knows this process by another number, as from outside a
 * container. */
#include "tests/device/device.h"

#include <stdio.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct {
    unsigned pid;
    unsigned long long bytes;
    unsigned gpu_instance, compute_instance;
} Process;

int nvmlInit_v2(void)
{
    return !settings.has_nvml;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    *device = &state;
    return 0;
}

int nvmlDeviceGetEccMode(void *device, int *current, int *pending)
{
    *current = *pending = 1;
    return 0;
}

int nvmlDeviceGetVbiosVersion(void *device, char *version, unsigned size)
{
    snprintf(version, size, "00.00.00.00.01");
    return 0;
}

/* The other job's memory grows all the while. */
int nvmlDeviceGetComputeRunningProcesses_v3(void *device, unsigned *count, Process *list)
{
    static unsigned long long others;
    long long taken = (settings.free_mib << 20) - device_free_bytes(state.stack_bytes);
    list[0] = (Process){7, others += 2 << 20};
    list[1] = (Process){8, (unsigned long long)((settings.context_mib << 20) + taken) +
                               state.graph_bytes + state.module_bytes};
    *count = 2;
    return 0;
}
