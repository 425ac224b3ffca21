#include "watch/inject/facts.h"

#include "gpu/driver.h"
#include "gpu/query.h"

CUfunction facts_function_of(void *handle)
{
    CUfunction function;
    if (handle && driver.cuKernelGetFunction(&function, handle) == CUDA_SUCCESS)
        return function;
    return query_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS) == UNKNOWN ? NULL : handle;
}

static void describe_device(Setup *setup)
{
    CUdevice ordinal;
    Error ignored = {0};
    if (driver.cuCtxGetDevice(&ordinal) != CUDA_SUCCESS ||
        !query_device(phrase("%d", ordinal).text, &setup->device, &ignored))
        return;
    setup->device.free_memory_bytes = query_free_bytes();
    setup->device.stack_bytes = query_stack_bytes();
}

void facts_gather(void *handle, Event *event)
{
    /* The memory comes first, because asking about a kernel can load it. */
    describe_device(&event->setup);
    query_versions(&event->setup);
    event->resources = query_resources(facts_function_of(handle));
}

const char *facts_name_of(void *handle)
{
    const char *name;
    CUfunction function = driver.get_name ? facts_function_of(handle) : NULL;
    return function && driver.get_name(&name, function) == CUDA_SUCCESS ? name : "";
}
