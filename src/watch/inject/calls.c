#include "watch/inject/calls.h"

#define SHAPE_OF(dim) ((Shape){(dim).x, (dim).y, (dim).z})
#define SIDES_OF(prefix) ((Shape){prefix##X, prefix##Y, prefix##Z})

bool name_is_plausible(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at <= ' ' || *at > '~')
            return false;
    return *name;
}

#define UNKNOWN_SHAPE                                                                              \
    {                                                                                              \
        UNKNOWN, UNKNOWN, UNKNOWN                                                                  \
    }
const Attempt blank_attempt = {
    .asked = {UNKNOWN_SHAPE, UNKNOWN_SHAPE, UNKNOWN_SHAPE, .buffer_bytes = UNKNOWN}};

void asked_take_attribute(Asked *asked, int id, const CUlaunchAttributeValue *value)
{
    int mode;
    memcpy(&mode, value, sizeof mode);
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        asked->cluster = SHAPE_OF(value->clusterDim);
    else if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        asked->cooperative = value->cooperative;
    else if (id == LAUNCH_CLUSTER_MODE)
        asked->cluster_mode = mode;
    else if (id == LAUNCH_SHARED_MODE)
        asked->shared_mode = mode;
}

static void read_attributes(const CUlaunchAttribute *attributes, unsigned count, Asked *asked)
{
    for (unsigned i = 0; attributes && i < count; i++)
        asked_take_attribute(asked, (int)attributes[i].id, &attributes[i].value);
}

static void read_extra(void **extra, Asked *asked)
{
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2)
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT && extra[1])
            asked->buffer_bytes = (int64_t) * (size_t *)extra[1];
}

static bool read_runtime_plain(const void *arguments, Attempt *attempt)
{
    const cudaLaunchKernel_v7000_params *call = arguments;
    attempt->host_function = call->func;
    attempt->asked.grid = SHAPE_OF(call->gridDim);
    attempt->asked.block = SHAPE_OF(call->blockDim);
    attempt->asked.shared_bytes = (int64_t)call->sharedMem;
    return true;
}

static bool read_runtime_cooperative(const void *arguments, Attempt *attempt)
{
    attempt->asked.cooperative = true;
    return read_runtime_plain(arguments, attempt);
}

static bool read_runtime_extended(const void *arguments, Attempt *attempt)
{
    _Static_assert(sizeof(cudaLaunchAttribute) == sizeof(CUlaunchAttribute),
                   "both APIs lay out and number launch attributes alike");
    const cudaLaunchKernelExC_v11060_params *call = arguments;
    const cudaLaunchConfig_t *config = call->config;
    attempt->host_function = call->func;
    if (!config)
        return true;
    attempt->asked.grid = SHAPE_OF(config->gridDim);
    attempt->asked.block = SHAPE_OF(config->blockDim);
    attempt->asked.shared_bytes = (int64_t)config->dynamicSmemBytes;
    read_attributes((const CUlaunchAttribute *)config->attrs, config->numAttrs, &attempt->asked);
    return true;
}

/* A plain launch's arguments begin like those of a cooperative one. */
static void read_driver_shape(const cuLaunchCooperativeKernel_params *call, Attempt *attempt)
{
    attempt->handle = call->f;
    attempt->stream = call->hStream;
    attempt->asked.grid = SIDES_OF(call->gridDim);
    attempt->asked.block = SIDES_OF(call->blockDim);
    attempt->asked.shared_bytes = call->sharedMemBytes;
}

static bool read_driver_plain(const void *arguments, Attempt *attempt)
{
    read_driver_shape(arguments, attempt);
    read_extra(((const cuLaunchKernel_params *)arguments)->extra, &attempt->asked);
    return true;
}

static bool read_driver_cooperative(const void *arguments, Attempt *attempt)
{
    read_driver_shape(arguments, attempt);
    attempt->asked.cooperative = true;
    return true;
}

static bool read_driver_extended(const void *arguments, Attempt *attempt)
{
    const cuLaunchKernelEx_params *call = arguments;
    attempt->handle = call->f;
    if (!call->config)
        return true;
    attempt->stream = call->config->hStream;
    attempt->asked.grid = SIDES_OF(call->config->gridDim);
    attempt->asked.block = SIDES_OF(call->config->blockDim);
    attempt->asked.shared_bytes = call->config->sharedMemBytes;
    read_attributes(call->config->attrs, call->config->numAttrs, &attempt->asked);
    read_extra(call->extra, &attempt->asked);
    return true;
}

bool attempt_read_node(const CUDA_KERNEL_NODE_PARAMS *node, Attempt *attempt)
{
    if (!node)
        return true;
    attempt->handle = node->func ? (void *)node->func : (void *)node->kern;
    attempt->asked.grid = SIDES_OF(node->gridDim);
    attempt->asked.block = SIDES_OF(node->blockDim);
    attempt->asked.shared_bytes = node->sharedMemBytes;
    read_extra(node->extra, &attempt->asked);
    return true;
}

/* The first version lacks the last fields. */
static bool read_old_node(const CUDA_KERNEL_NODE_PARAMS_v1 *old, Attempt *attempt)
{
    CUDA_KERNEL_NODE_PARAMS node = {0};
    if (old)
        memcpy(&node, old, sizeof *old);
    return attempt_read_node(old ? &node : NULL, attempt);
}

static bool read_any_node(const CUgraphNodeParams *node, Attempt *attempt)
{
    _Static_assert(sizeof node->kernel == sizeof(CUDA_KERNEL_NODE_PARAMS),
                   "the fields are the same");
    return node && node->type == CU_GRAPH_NODE_TYPE_KERNEL &&
           attempt_read_node((const CUDA_KERNEL_NODE_PARAMS *)&node->kernel, attempt);
}

/* clang-format off */
#define NODE_CALLS(X) \
    X(cuGraphAddKernelNode, read_old_node) \
    X(cuGraphKernelNodeSetParams, read_old_node) \
    X(cuGraphExecKernelNodeSetParams, read_old_node) \
    X(cuGraphAddKernelNode_v2, attempt_read_node) \
    X(cuGraphKernelNodeSetParams_v2, attempt_read_node) \
    X(cuGraphExecKernelNodeSetParams_v2, attempt_read_node) \
    X(cuGraphAddNode, read_any_node) \
    X(cuGraphAddNode_v2, read_any_node) \
    X(cuGraphNodeSetParams, read_any_node) \
    X(cuGraphExecNodeSetParams, read_any_node)

#define DEFINE_READER(name, reader) \
    static bool read_##name(const void *arguments, Attempt *attempt) \
    { \
        return reader(((const name##_params *)arguments)->nodeParams, attempt); \
    }
NODE_CALLS(DEFINE_READER)
/* clang-format on */

/* Every version of the call takes the graph second. */
static bool read_instantiation(const void *arguments, Attempt *attempt)
{
    attempt->graph = ((const cuGraphInstantiateWithFlags_params *)arguments)->hGraph;
    return true;
}

static bool read_nothing(const void *arguments, Attempt *attempt)
{
    (void)arguments, (void)attempt;
    return true;
}

static bool read_graph_launch(const void *arguments, Attempt *attempt)
{
    attempt->stream = ((const cuGraphLaunch_params *)arguments)->hStream;
    return true;
}

static bool read_context_wait(const void *arguments, Attempt *attempt)
{
    (void)arguments;
    attempt->waits = WAITS_FOR_CONTEXT;
    return true;
}

static bool read_chosen_context_wait(const void *arguments, Attempt *attempt)
{
    attempt->context = *(const CUcontext *)arguments;
    return read_context_wait(arguments, attempt);
}

static bool read_stream_wait(const void *arguments, Attempt *attempt)
{
    attempt->stream = ((const cuStreamSynchronize_params *)arguments)->hStream;
    attempt->waits = WAITS_FOR_STREAM;
    return true;
}

/* It follows the work of the default stream, and returns when it is done. */
static bool read_copy_to_host(const void *arguments, Attempt *attempt)
{
    if (((const cuMemcpyDtoH_v2_params *)arguments)->ByteCount > 0)
        attempt->waits = WAITS_FOR_STREAM;
    return true;
}

static bool read_function_optin(const void *arguments, Attempt *attempt)
{
    const cuFuncSetAttribute_params *call = arguments;
    attempt->handle = call->hfunc;
    attempt->asked.shared_bytes = call->value;
    return call->attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
}

static bool read_kernel_optin(const void *arguments, Attempt *attempt)
{
    const cuKernelSetAttribute_params *call = arguments;
    return read_function_optin(
        &(cuFuncSetAttribute_params){(CUfunction)call->kernel, call->attrib, call->val}, attempt);
}

static bool read_runtime_optin(const void *arguments, Attempt *attempt)
{
    const cudaFuncSetAttribute_v9000_params *call = arguments;
    attempt->host_function = call->func;
    attempt->asked.shared_bytes = call->value;
    return call->attr == cudaFuncAttributeMaxDynamicSharedMemorySize;
}

static bool read_runtime_node(const void *arguments, Attempt *attempt)
{
    const struct cudaKernelNodeParams *node =
        ((const cudaGraphAddKernelNode_v10000_params *)arguments)->pNodeParams;
    if (node) {
        attempt->asked.grid = SHAPE_OF(node->gridDim);
        attempt->asked.block = SHAPE_OF(node->blockDim);
        attempt->asked.shared_bytes = node->sharedMemBytes;
    }
    return true;
}

/* The calls that load a library begin like those that load a module. */
static bool read_image_load(const void *arguments, Attempt *attempt)
{
    const cuModuleLoadData_params *call = arguments;
    attempt->loading = (Loading){(void **)call->module, .image = call->image};
    return true;
}

static bool read_file_load(const void *arguments, Attempt *attempt)
{
    const cuModuleLoad_params *call = arguments;
    attempt->loading = (Loading){(void **)call->module, .path = call->fname};
    return true;
}

/* Every call that makes one handle from another takes those two first. */
static bool read_derivation(const void *arguments, Attempt *attempt)
{
    const cuLibraryGetModule_params *call = arguments;
    attempt->loading = (Loading){(void **)call->pMod, .parent = call->library};
    return true;
}

static bool read_kernel_lookup(const void *arguments, Attempt *attempt)
{
    read_derivation(arguments, attempt);
    attempt->loading.name = ((const cuLibraryGetKernel_params *)arguments)->name;
    return true;
}

static bool read_function_lookup(const void *arguments, Attempt *attempt)
{
    read_kernel_lookup(arguments, attempt);
    attempt->loading.is_of_context = true;
    return true;
}

/* Calls that the headers of 12.8 and 13 name differently, or that only those from 13.4 on name. */
enum {
    GRAPH_ADD_NODE_V2_ID = 460,
    KERNEL_SET_ATTRIBUTE_ID = 479,
    CONTEXT_SYNCHRONIZE_V2_ID = 800,
    DRIVER_ADD_NODE_V3_ID = 863,
    DRIVER_NODE_SET_PARAMS_V2_ID = 864
};

#define RUNTIME(name) CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name, #name
#define DRIVER(name) CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name
#define RUNTIME_NUMBER(id) CUPTI_CB_DOMAIN_RUNTIME_API, id, ""
#define DRIVER_NUMBER(id) CUPTI_CB_DOMAIN_DRIVER_API, id, ""
/* cuda.h makes macros of some names, which DRIVER() would be given expanded. */
#define NODE_ROW(name, reader)                                                                     \
    {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name, #name, ACTION_NODE, read_##name},

/* The commonest come first. <<<>>> shows as cudaLaunchKernel, and ptsz is the per-thread stream. */
const WatchedCall watched_calls[] = {
    {RUNTIME(cudaLaunchKernel_v7000), ACTION_LAUNCH, read_runtime_plain},
    {DRIVER(cuLaunchKernel), ACTION_LAUNCH, read_driver_plain},
    {RUNTIME(cudaLaunchKernel_ptsz_v7000), ACTION_LAUNCH, read_runtime_plain},
    {DRIVER(cuLaunchKernel_ptsz), ACTION_LAUNCH, read_driver_plain},
    {RUNTIME(cudaLaunchKernelExC_v11060), ACTION_LAUNCH, read_runtime_extended},
    {RUNTIME(cudaLaunchKernelExC_ptsz_v11060), ACTION_LAUNCH, read_runtime_extended},
    {DRIVER(cuLaunchKernelEx), ACTION_LAUNCH, read_driver_extended},
    {DRIVER(cuLaunchKernelEx_ptsz), ACTION_LAUNCH, read_driver_extended},
    {RUNTIME(cudaLaunchCooperativeKernel_v9000), ACTION_LAUNCH, read_runtime_cooperative},
    {RUNTIME(cudaLaunchCooperativeKernel_ptsz_v9000), ACTION_LAUNCH, read_runtime_cooperative},
    {DRIVER(cuLaunchCooperativeKernel), ACTION_LAUNCH, read_driver_cooperative},
    {DRIVER(cuLaunchCooperativeKernel_ptsz), ACTION_LAUNCH, read_driver_cooperative},

    {DRIVER(cuStreamSynchronize), ACTION_OTHER, read_stream_wait},
    {DRIVER(cuStreamSynchronize_ptsz), ACTION_OTHER, read_stream_wait},
    {DRIVER(cuCtxSynchronize), ACTION_OTHER, read_context_wait},
    {DRIVER_NUMBER(CONTEXT_SYNCHRONIZE_V2_ID), ACTION_OTHER, read_chosen_context_wait},
    {DRIVER(cuMemcpyDtoH_v2), ACTION_OTHER, read_copy_to_host},
    {DRIVER(cuMemcpyDtoH_v2_ptds), ACTION_OTHER, read_copy_to_host},
    {DRIVER(cuMemcpyDtoHAsync_v2), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuMemcpyHtoD_v2), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuMemcpy), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuMemFree_v2), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuEventSynchronize), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuEventQuery), ACTION_OTHER, read_nothing, WITHOUT_LOG},
    {DRIVER(cuStreamQuery), ACTION_OTHER, read_nothing, WITHOUT_LOG},

    {RUNTIME(cudaFuncSetAttribute_v9000), ACTION_OPTIN, read_runtime_optin},
    {RUNTIME_NUMBER(KERNEL_SET_ATTRIBUTE_ID), ACTION_OPTIN, NULL},
    {DRIVER(cuFuncSetAttribute), ACTION_OPTIN, read_function_optin},
    {DRIVER(cuKernelSetAttribute), ACTION_OPTIN, read_kernel_optin},

    {RUNTIME(cudaGraphLaunch_v10000), ACTION_GRAPH_LAUNCH, read_nothing},
    {RUNTIME(cudaGraphLaunch_ptsz_v10000), ACTION_GRAPH_LAUNCH, read_nothing},
    {DRIVER(cuGraphLaunch), ACTION_GRAPH_LAUNCH, read_graph_launch},
    {DRIVER(cuGraphLaunch_ptsz), ACTION_GRAPH_LAUNCH, read_graph_launch},

    {RUNTIME(cudaGraphInstantiate_v10000), ACTION_INSTANTIATE, NULL},
    {RUNTIME(cudaGraphInstantiate_v12000), ACTION_INSTANTIATE, NULL},
    {RUNTIME(cudaGraphInstantiateWithFlags_v11040), ACTION_INSTANTIATE, NULL},
    {RUNTIME(cudaGraphInstantiateWithParams_v12000), ACTION_INSTANTIATE, NULL},
    {RUNTIME(cudaGraphInstantiateWithParams_ptsz_v12000), ACTION_INSTANTIATE, NULL},
    {DRIVER(cuGraphInstantiate), ACTION_INSTANTIATE, read_instantiation},
    {DRIVER(cuGraphInstantiate_v2), ACTION_INSTANTIATE, read_instantiation},
    {DRIVER(cuGraphInstantiateWithFlags), ACTION_INSTANTIATE, read_instantiation},
    {DRIVER(cuGraphInstantiateWithParams), ACTION_INSTANTIATE, read_instantiation},
    {DRIVER(cuGraphInstantiateWithParams_ptsz), ACTION_INSTANTIATE, read_instantiation},

    {RUNTIME(cudaGraphAddKernelNode_v10000), ACTION_NODE, read_runtime_node},
    {RUNTIME(cudaGraphKernelNodeSetParams_v10000), ACTION_NODE, read_nothing},
    {RUNTIME(cudaGraphExecKernelNodeSetParams_v10010), ACTION_NODE, read_nothing},
    {RUNTIME(cudaGraphAddNode_v12020), ACTION_NODE, NULL},
    {RUNTIME_NUMBER(GRAPH_ADD_NODE_V2_ID), ACTION_NODE, NULL},
    {RUNTIME(cudaGraphNodeSetParams_v12020), ACTION_NODE, NULL},
    {RUNTIME(cudaGraphExecNodeSetParams_v12020), ACTION_NODE, NULL},
    /* These two take the same arguments as the versions before them. */
    {DRIVER_NUMBER(DRIVER_ADD_NODE_V3_ID), ACTION_NODE, read_cuGraphAddNode_v2},
    {DRIVER_NUMBER(DRIVER_NODE_SET_PARAMS_V2_ID), ACTION_NODE, read_cuGraphNodeSetParams},

    {DRIVER(cuModuleLoad), ACTION_LOAD, read_file_load},
    {DRIVER(cuLibraryLoadFromFile), ACTION_LOAD, read_file_load},
    {DRIVER(cuModuleLoadData), ACTION_LOAD, read_image_load},
    {DRIVER(cuModuleLoadDataEx), ACTION_LOAD, read_image_load},
    {DRIVER(cuModuleLoadFatBinary), ACTION_LOAD, read_image_load},
    {DRIVER(cuLibraryLoadData), ACTION_LOAD, read_image_load},
    {DRIVER(cuLibraryGetModule), ACTION_LOAD, read_derivation},
    {DRIVER(cuLibraryGetKernel), ACTION_LOAD, read_kernel_lookup},
    {DRIVER(cuModuleGetFunction), ACTION_LOAD, read_function_lookup},
    {DRIVER(cuKernelGetFunction), ACTION_LOAD, read_derivation, FOR_RECORDS},
    NODE_CALLS(NODE_ROW)};
const size_t watched_call_count = COUNT_OF(watched_calls);

const WatchedCall *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    for (const WatchedCall *call = watched_calls; call < watched_calls + watched_call_count; call++)
        if (call->id == id && call->domain == domain)
            return call;
    return NULL;
}

const WatchedCall *calls_other(CUpti_CallbackDomain domain)
{
    static const WatchedCall of_runtime = {RUNTIME_NUMBER(0), ACTION_OTHER};
    static const WatchedCall of_driver = {DRIVER_NUMBER(0), ACTION_OTHER};
    return domain == CUPTI_CB_DOMAIN_RUNTIME_API ? &of_runtime : &of_driver;
}

const WatchedCall *calls_find_logged(const char *name)
{
    /* Every version of a call, and its twin for per-thread streams, does the same. */
    size_t length = strcspn(name, "_");
    FOR_EACH (call, watched_calls, watched_call_count)
        if (strncmp(call->name, name, length) == 0 && strcspn(call->name, "_") == length)
            return call;
    return calls_other(CUPTI_CB_DOMAIN_DRIVER_API);
}
