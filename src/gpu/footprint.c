/* The GPU memory that this process takes, whatever others hold. */
#include "gpu/group.h"

#include "gpu/driver.h"
#include "gpu/query.h"

enum {
    MODULE_COPIES = 4 /* memory is handed out in pages of 2 MiB, and one module may take less */
};

static double mib_since(int64_t before)
{
    int64_t after = nvml_own_bytes();
    return before == UNKNOWN || after == UNKNOWN ? NAN
                                                 : (double)number_max(after - before, 0) / MIB;
}

static bool measure_context_memory(const JobGroup *group)
{
    int64_t bytes = group->context->first_own_bytes;
    group->jobs->sample.value = bytes == UNKNOWN ? NAN : (double)bytes / MIB;
    return true;
}

QUANTITY(300, "context-mib", "memory of a context (MiB)", "MiB", QUANTITY_MEMORY,
         measure_context_memory, .less_is_better = true, .resolution = 4);

static bool measure_module_memory(const JobGroup *group)
{
    Context *context = group->context;
    Job *job = group->jobs;
    const Kernel *kernel = &context->kernels[job->slot];
    CUlibrary copies[MODULE_COPIES];
    int64_t before = nvml_own_bytes();
    size_t count = 0;
    CUresult status = CUDA_SUCCESS;
    while (!status && count < MODULE_COPIES &&
           !driver.cuLibraryLoadData(&copies[count], kernel->image.data, NULL, NULL, 0, NULL, NULL,
                                     0)) {
        Kernel copy;
        status = driver.cuLibraryGetKernel(&copy.kernel, copies[count++], KERNEL_NAME);
        status = status ? status : driver.cuKernelGetFunction(&copy.function, copy.kernel);
        context_beat(context);
    }
    if (!status && count == MODULE_COPIES)
        job->sample.value = mib_since(before) / MODULE_COPIES;
    FOR_EACH (copy, copies, count)
        driver.cuLibraryUnload(*copy);
    return true;
}

QUANTITY(310, "module-mib", "memory of its module (MiB)", "MiB", QUANTITY_MEMORY,
         measure_module_memory, .decimals = 2, .less_is_better = true, .resolution = 0.5);

/* The stack that the launch grew, and its graph. */
static bool measure_launch_memory(const JobGroup *group)
{
    Job *job = group->jobs;
    int64_t before = nvml_own_bytes();
    bool alive = group_launch_and_check(group);
    job->sample.value = mib_since(before);
    if (launch_is_graph(&job->launch) && !isnan(job->sample.value))
        group->context->kept_graph_mib += job->sample.value;
    return alive;
}

QUANTITY(320, "launch-mib", "GPU memory taken (MiB)", "MiB", QUANTITY_MEMORY, measure_launch_memory,
         .less_is_better = true, .resolution = 4, .keeps_graph = true);
