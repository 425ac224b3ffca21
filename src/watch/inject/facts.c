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

static int64_t param_bytes_of(CUfunction function)
{
    if (!function || !driver.get_param_info)
        return UNKNOWN;
    int64_t bytes = 0;
    size_t offset;
    size_t size;
    for (size_t i = 0; driver.get_param_info(function, i, &offset, &size) == CUDA_SUCCESS; i++)
        bytes = (int64_t)(offset + size);
    return bytes;
}

static Resources resources_of(CUfunction function)
{
    return (Resources){
        .regs = query_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .static_shared_bytes = query_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .local_bytes = query_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .param_bytes = param_bytes_of(function),
        .max_threads = query_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .max_dynamic_shared_bytes =
            query_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .cluster = {query_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                    query_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                    query_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)},
        .nonportable =
            query_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) > 0,
    };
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
    event->resources = resources_of(facts_function_of(handle));
}

const char *facts_name_of(void *handle)
{
    const char *name;
    CUfunction function = driver.get_name ? facts_function_of(handle) : NULL;
    return function && driver.get_name(&name, function) == CUDA_SUCCESS ? name : "";
}
