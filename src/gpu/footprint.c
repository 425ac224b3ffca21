/* The GPU memory that this process takes, whatever others hold. */
#include "gpu/experiments.h"

#include "base/memory.h"
#include "gpu/driver.h"
#include "gpu/group.h"
#include "gpu/nvml.h"

enum {
    MODULE_COPIES = 4 /* memory is handed out in pages of 2 MiB, and one module may take less */
};

static double mib_since(int64_t before)
{
    int64_t after = nvml_own_bytes();
    return before == UNKNOWN || after == UNKNOWN ? NAN
                                                 : (double)number_max(after - before, 0) / MIB;
}

bool measure_context_memory(Context *context, Job *job)
{
    job->sample.value =
        context->first_own_bytes == UNKNOWN ? NAN : (double)context->first_own_bytes / MIB;
    return true;
}

bool measure_module_memory(Context *context, Job *job)
{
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

/* The stack that the launch grew, and its graph. */
bool measure_launch_memory(Context *context, Job *job)
{
    int64_t before = nvml_own_bytes();
    bool alive = group_launch_and_check(&(Group){context, job, 1});
    job->sample.value = mib_since(before);
    if (launch_is_graph(&job->launch) && !isnan(job->sample.value))
        context->kept_graph_mib += job->sample.value;
    return alive;
}
