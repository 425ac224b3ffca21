#include "gpu/nvml.h"

#include "base/escape.h"

#include <dlfcn.h>

/* Declared here, as not every toolkit has nvml.h. Each returns 0 for success. */
typedef struct {
    int (*init)(void);
    int (*find)(const char *uuid, void **device);
    int (*ecc_mode)(void *device, int *current, int *pending);
    int (*vbios)(void *device, char *version, unsigned size);
} Nvml;

static bool load(Nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return false;
    *(void **)&nvml->init = dlsym(library, "nvmlInit_v2");
    *(void **)&nvml->find = dlsym(library, "nvmlDeviceGetHandleByUUID");
    *(void **)&nvml->ecc_mode = dlsym(library, "nvmlDeviceGetEccMode");
    *(void **)&nvml->vbios = dlsym(library, "nvmlDeviceGetVbiosVersion");
    return nvml->init && nvml->find && nvml->ecc_mode && nvml->vbios;
}

void nvml_describe(const char *uuid, Details *details)
{
    Nvml nvml;
    void *device;
    int current;
    int pending;
    if (!load(&nvml) || nvml.init() || nvml.find(uuid, &device))
        return;
    if (!nvml.ecc_mode(device, &current, &pending))
        snprintf(details->ecc, sizeof details->ecc, "%s", current ? "on" : "off");
    if (nvml.vbios(device, details->vbios, sizeof details->vbios - 1))
        *details->vbios = '\0';
    escape_controls(details->vbios);
}
