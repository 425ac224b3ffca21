/* Graphs of several steps, pools, virtual memory and entry points, and their planted faults. */
#include "tests/device/device.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE_BYTES = 1 << 16
};

/* What a capture or a graph holds lasts as long as the process. */
static Graph graphs[64];
static size_t graph_count;
static Graph *recording;

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    Graph *made = &graphs[graph_count++ % (sizeof graphs / sizeof *graphs)];
    *made = (Graph){.count = 0};
    *graph = (CUgraph)made;
    return CUDA_SUCCESS;
}

bool steps_are_of(const void *graph)
{
    return (uintptr_t)graph - (uintptr_t)graphs < sizeof graphs;
}

CUgraph steps_end_capture(void)
{
    Graph *graph = recording;
    recording = NULL;
    return (CUgraph)graph;
}

/* NOLINTNEXTLINE(misc-no-recursion): a node's body is a graph. */
static void run_step(const Step *step)
{
    if (step->kernel)
        work_run(step->kernel, &step->config, step->parameters);
    else if (step->body && (step->condition || settings.bad_feature == BAD_CONDITION))
        steps_run(step->body);
    else if (step->from)
        memcpy(step->to, step->from, 4 * step->words);
    for (size_t i = 0; !step->from && i < step->words; i++)
        step->to[i] = step->value;
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
void steps_run(const void *graph)
{
    for (size_t i = 0; i < ((const Graph *)graph)->count; i++)
        run_step(&((const Graph *)graph)->steps[i]);
}

CUresult steps_take(Step step)
{
    if (state.capturing && !recording)
        cuGraphCreate((CUgraph *)&recording, 0);
    if (state.capturing)
        recording->steps[recording->count++] = step;
    else
        run_step(&step);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t words, CUstream stream)
{
    words -= state.capturing && settings.bad_feature == BAD_MEMSET_NODE;
    return steps_take((Step){.to = (uint32_t *)address, .value = value, .words = words});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    size_t words = bytes / 4 - (state.capturing && settings.bad_feature == BAD_COPY_NODE);
    return steps_take((Step){.to = (uint32_t *)to, .from = (uint32_t *)from, .words = words});
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo *result)
{
    if (settings.bad_feature != BAD_UPDATE)
        *(Graph *)executable = *(Graph *)graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                        CUcontext context, unsigned value, unsigned flags)
{
    *handle = value;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                           const CUgraphEdgeData *edges, size_t count,
                           CUgraphNodeParams *parameters)
{
    Step *step = &((Graph *)graph)->steps[((Graph *)graph)->count++];
    *step = (Step){.condition = parameters->conditional.handle};
    parameters->conditional.phGraph_out = &step->body;
    return cuGraphCreate(&step->body, 0);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                                  size_t count, CUgraph child)
{
    ((Graph *)graph)->steps[((Graph *)graph)->count++] = (Step){.body = child, .condition = true};
    return CUDA_SUCCESS;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream)
{
    static uint32_t pool[1024];
    *address = (CUdeviceptr)pool;
    return state.capturing && settings.bad_feature == BAD_ALLOCATION_NODE ? CUDA_ERROR_INVALID_VALUE
                                                                          : CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream)
{
    return cuMemAllocAsync(address, bytes, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream)
{
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
    *pool = (CUmemoryPool)&state;
    return settings.bad_feature == BAD_POOL || !settings.pools ? CUDA_ERROR_NOT_SUPPORTED
                                                               : CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags flags)
{
    *bytes = PAGE_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags)
{
    *address = (CUdeviceptr)mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *memory, size_t bytes,
                     const CUmemAllocationProp *properties, unsigned long long flags)
{
    *memory = (unsigned)memfd_create("device-memory", 0);
    return ftruncate((int)*memory, (off_t)bytes) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle memory, unsigned long long flags)
{
    int sharing = settings.bad_feature == BAD_MAPPING ? MAP_PRIVATE : MAP_SHARED;
    return mmap((void *)address, bytes, PROT_NONE, sharing | MAP_FIXED, (int)memory, 0) ==
                   MAP_FAILED
               ? CUDA_ERROR_INVALID_VALUE
               : CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access,
                        size_t count)
{
    return mprotect((void *)address, bytes, PROT_READ | PROT_WRITE) ? CUDA_ERROR_INVALID_VALUE
                                                                    : CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes)
{
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes)
{
    return munmap((void *)address, bytes) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle memory)
{
    return close((int)memory) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *result)
{
    bool is_lost = settings.bad_feature == BAD_ENTRY_POINT && strcmp(name, "cuDeviceGetName") == 0;
    *address = is_lost ? NULL : dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    return version > settings.driver ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
