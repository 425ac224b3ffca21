#include "watch/inject/facts.h"

#include "gpu/driver.h"
#include "gpu/query.h"
#include "launch/codes.h"
#include "watch/inject/graph.h"
#include "watch/inject/guard.h"
#include "watch/inject/handles.h"
#include "watch/inject/loads.h"

CUfunction facts_function_of(void *handle)
{
    CUfunction function;
    if (handle && driver.cuKernelGetFunction(&function, handle) == CUDA_SUCCESS)
        return function;
    return query_attribute(handle, CU_FUNC_ATTRIBUTE_NUM_REGS) == UNKNOWN ? NULL : handle;
}

void facts_describe_device(Device *device)
{
    CUdevice ordinal;
    Error ignored = {0};
    if (driver.cuCtxGetDevice(&ordinal) == CUDA_SUCCESS)
        query_device(phrase("%d", ordinal).text, device, &ignored);
}

void facts_gather(void *handle, Event *event)
{
    /* The memory comes first, because asking about a kernel can load it. */
    facts_describe_device(&event->setup.device);
    event->setup.device.free_memory_bytes = query_free_bytes();
    event->setup.device.stack_bytes = query_stack_bytes();
    query_versions(&event->setup);
    event->resources = query_resources(facts_function_of(handle));
}

static const char *name_of(void *handle)
{
    const char *name;
    CUfunction function = driver.get_name ? facts_function_of(handle) : NULL;
    return function && driver.get_name(&name, function) == CUDA_SUCCESS ? name : "";
}

/* For a handle that is no kernel's, and in the call that starts CUDA, CUPTI's name is stray bytes.
 */
static const char *trusted_name(const FinishedCall *finished)
{
    const char *name = finished->data->symbolName;
    if (finished->call->act != ACT_LAUNCH || !name || name == finished->attempt.host_function ||
        finished->error == CODE_INVALID_HANDLE || finished->error == CODE_INVALID_FUNCTION)
        return "";
    for (const char *at = name; *at; at++)
        if (*at <= ' ' || *at > '~')
            return "";
    return name;
}

const char *facts_identify(FinishedCall *finished)
{
    Attempt *attempt = &finished->attempt;
    const char *name = attempt->loading.name ? attempt->loading.name : trusted_name(finished);
    if (attempt->graph)
        graph_find_refused_node(finished->driver_log, attempt);
    if (finished->error == CODE_INVALID_HANDLE)
        attempt->handle = NULL;
    else if (!attempt->handle && !code_is_missing_image(finished->error))
        attempt->handle = *name ? handles_find(name, finished->data->context) : finished->loaded;
    const char *refused = handles_noted(attempt->host_function, NOTE_NAME);
    if (*name)
        return name;
    return refused && code_is_missing_image(finished->error) ? refused : name_of(attempt->handle);
}

const LoadedCode *facts_code_of(const Attempt *attempt)
{
    if (attempt->loading.made)
        return loads_code_of(&attempt->loading);
    return handles_noted(attempt->handle ? attempt->handle : attempt->host_function, NOTE_CODE);
}

bool facts_ask(void (*work)(void *context), void *context)
{
    /* In any other mode, a question to the driver could spoil a stream capture. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = driver.cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    bool survived = guard_run(work, context);
    if (relaxed)
        driver.cuThreadExchangeStreamCaptureMode(&mode);
    return survived;
}
