#include "gpu/details.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/host.h"
#include "gpu/driver.h"
#include "gpu/nvml.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Work of one's own takes 10 µs. Beside a busy job it waits about 2 ms for its turn. */
    BUSY_ROUND_TRIP_NS = 300000,
    ROUND_TRIPS = 9
};

static void read_attributes(int index, Details *details)
{
    CUdevice device;
    if (driver.cuDeviceGet(&device, index))
        return;
    for (int i = 1; i < ATTRIBUTE_LIMIT; i++)
        details->has_attribute[i] =
            !driver.cuDeviceGetAttribute(&details->attributes[i], (CUdevice_attribute)i, device);
}

static const char *kernel_module_flavour(void)
{
    Bytes banner;
    Error ignored = {0};
    if (!file_read("/proc/driver/nvidia/version", 65536, &banner, &ignored))
        return "";
    bool is_open = strstr(banner.data, "Open Kernel Module") != NULL;
    free(banner.data);
    return is_open ? "open" : "proprietary";
}

static bool is_busy(Context *context)
{
    int slow = 0;
    for (int i = 0; i < ROUND_TRIPS; i++) {
        int64_t start = clock_now_ns();
        context_clear_reports(context, 0, sizeof context->reports);
        slow += clock_now_ns() - start > BUSY_ROUND_TRIP_NS;
    }
    return slow > ROUND_TRIPS / 2;
}

void details_gather(Context *context, Details *details)
{
    *details = (Details){.were_recorded = true, .busy = is_busy(context)};
    read_attributes((int)context->device.index, details);
    for (int i = 0; i < VARIABLE_COUNT; i++) {
        const char *value = getenv(variable_names[i]);
        SET_TEXT(details->variables[i], value ? value : "");
        escape_controls(details->variables[i]);
    }
    CUmoduleLoadingMode mode;
    if (!driver.cuModuleGetLoadingMode(&mode))
        SET_TEXT(details->module_loading, mode == CU_MODULE_LAZY_LOADING ? "lazy" : "eager");
    SET_TEXT(details->kernel_module, kernel_module_flavour());
    SET_TEXT(details->cpu, host_cpu_name().text);
    nvml_open(context->device.uuid);
    nvml_describe(details);
}
