#include "gpu/query.h"

#include "base/escape.h"
#include "gpu/driver.h"

#include <dlfcn.h>

enum {
    PROCESS_LIMIT = 256
};

/* A size that another job is unlikely to allocate in the same instant. */
#define MARKER_BYTES (26 * MIB)

/* Declared here, as not every toolkit has nvml.h. */
typedef struct {
    unsigned pid;
    unsigned long long bytes;
    unsigned gpu_instance, compute_instance;
} Process;

typedef struct {
    Process list[PROCESS_LIMIT];
    unsigned count;
} Processes;

/* Each function returns 0 for success. */
static struct {
    int (*init)(void);
    int (*find)(const char *uuid, void **device);
    int (*ecc_mode)(void *device, int *current, int *pending);
    int (*vbios)(void *device, char *version, unsigned size);
    int (*processes)(void *device, unsigned *count, Process *list);
    void *device; /* NULL if it is not open */
    int64_t own_pid;
} nvml = {.own_pid = UNKNOWN};

static bool load(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return false;
    *(void **)&nvml.init = dlsym(library, "nvmlInit_v2");
    *(void **)&nvml.find = dlsym(library, "nvmlDeviceGetHandleByUUID");
    *(void **)&nvml.ecc_mode = dlsym(library, "nvmlDeviceGetEccMode");
    *(void **)&nvml.vbios = dlsym(library, "nvmlDeviceGetVbiosVersion");
    *(void **)&nvml.processes = dlsym(library, "nvmlDeviceGetComputeRunningProcesses_v3");
    return nvml.init && nvml.find && nvml.ecc_mode && nvml.vbios && nvml.processes;
}

static Processes list_processes(void)
{
    Processes processes = {.count = PROCESS_LIMIT};
    if (!nvml.device || nvml.processes(nvml.device, &processes.count, processes.list))
        processes.count = 0;
    return processes;
}

static int64_t bytes_of(const Processes *processes, int64_t pid)
{
    FOR_EACH (process, processes->list, processes->count)
        if (process->pid == pid)
            return process->bytes <= INT64_MAX ? (int64_t)process->bytes : UNKNOWN;
    return UNKNOWN;
}

/* In a container NVML has another number for this process, so it is found by what it allocates. */
static void find_own_pid(void)
{
    Processes before = list_processes();
    CUdeviceptr marker;
    if (before.count == 0 || driver.cuMemAlloc(&marker, MARKER_BYTES))
        return;
    Processes after = list_processes();
    driver.cuMemFree(marker);
    FOR_EACH (process, before.list, before.count)
        if (bytes_of(&after, process->pid) - bytes_of(&before, process->pid) == MARKER_BYTES)
            nvml.own_pid = process->pid;
}

void nvml_open(const char *uuid)
{
    if (!load() || nvml.init() || nvml.find(uuid, &nvml.device))
        nvml.device = NULL;
    find_own_pid();
}

void nvml_describe(Details *details)
{
    int current;
    int pending;
    if (nvml.device && !nvml.ecc_mode(nvml.device, &current, &pending))
        snprintf(details->ecc, sizeof details->ecc, "%s", current ? "on" : "off");
    if (nvml.device && nvml.vbios(nvml.device, details->vbios, sizeof details->vbios - 1))
        *details->vbios = '\0';
    escape_controls(details->vbios);
}

int64_t nvml_own_bytes(void)
{
    Processes processes = list_processes();
    return bytes_of(&processes, nvml.own_pid);
}
