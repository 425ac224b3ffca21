/* The driver's ways to get memory and to run graphs. In each, a small kernel adds to some words,
 * which are then read back. */
#include "gpu/group.h"

#include "kernels/generate.h"

EMBED(add_template, "kernels/add.ptx.in");

enum {
    WORDS = 64,
    BYTES = WORDS * sizeof(uint32_t),
    ADDEND = 0x1234500,
    PRESET = 0x2a2a2a2a
};

static Bytes add_source(const Recipe *recipe)
{
    return kernel_from_template(recipe, add_template, &(Blank){0});
}

static CUstream stream_of(const JobGroup *group)
{
    return group->context->lanes->stream;
}

static void preset(const JobGroup *group, CUdeviceptr words)
{
    CHECKED(group, cuMemsetD32Async, words, PRESET, WORDS, stream_of(group));
}

static void add(const JobGroup *group, CUdeviceptr words, uint32_t addend)
{
    Launch launch = group->jobs->launch;
    launch.block.x = WORDS;
    checked_submit(group, &launch, words, addend);
}

/* `work` says what a pass shows. */
static void expect_words(const JobGroup *group, CUdeviceptr address, uint32_t first,
                         const char *work)
{
    uint32_t words[WORDS];
    if (!checked_wait(group) || !CHECKED(group, cuMemcpyDtoH, words, address, BYTES))
        return;
    for (uint32_t i = 0; i < WORDS; i++)
        checked_compare(group, first + i, words[i], "word %u, after %s", i, work);
    checked_conclude(group, (Cell){OUTCOME_PASS}, "%s", work);
}

static bool begin_capture(const JobGroup *group)
{
    return CHECKED(group, cuStreamBeginCapture, stream_of(group), CU_STREAM_CAPTURE_MODE_RELAXED);
}

/* Ends the capture after a failure too. The graph is the process's until it ends. */
static CUgraph end_capture(const JobGroup *group)
{
    CUgraph graph = NULL;
    checked_call(group, "cuStreamEndCapture", driver.cuStreamEndCapture(stream_of(group), &graph));
    return graph;
}

static CUgraph graph_that_adds(const JobGroup *group, CUdeviceptr words, uint32_t addend)
{
    if (!begin_capture(group))
        return NULL;
    add(group, words, addend);
    return end_capture(group);
}

/* With `update`, that graph's parameters replace the first one's before the launch. */
static void run_graph(const JobGroup *group, CUgraph graph, CUgraph update)
{
    CUgraphExec executable;
    if (!CHECKED(group, cuGraphInstantiateWithFlags, &executable, graph, 0))
        return;
    if (update)
        CHECKED(group, cuGraphExecUpdate, executable, update, &(CUgraphExecUpdateResultInfo){0});
    CHECKED(group, cuGraphLaunch, executable, stream_of(group));
    checked_wait(group);
    driver.cuGraphExecDestroy(executable);
}

static void check_memset_node(const JobGroup *group)
{
    CUdeviceptr words = checked_allocate(group, BYTES);
    if (!begin_capture(group))
        return;
    preset(group, words);
    add(group, words, ADDEND);
    run_graph(group, end_capture(group), NULL);
    expect_words(group, words, PRESET + ADDEND, "a memset node and then a kernel");
}

static void check_copy_node(const JobGroup *group)
{
    CUdeviceptr words = checked_allocate(group, BYTES);
    CUdeviceptr copy = checked_allocate(group, BYTES);
    if (!begin_capture(group))
        return;
    add(group, words, ADDEND);
    CHECKED(group, cuMemcpyDtoDAsync, copy, words, BYTES, stream_of(group));
    run_graph(group, end_capture(group), NULL);
    expect_words(group, copy, ADDEND, "a kernel and then a copy node");
}

/* Computes in memory from the stream's allocator, and copies the result out before it is freed. */
static void use_and_free(const JobGroup *group, CUdeviceptr words, CUdeviceptr copy)
{
    preset(group, words);
    add(group, words, ADDEND);
    CHECKED(group, cuMemcpyDtoDAsync, copy, words, BYTES, stream_of(group));
    CHECKED(group, cuMemFreeAsync, words, stream_of(group));
}

static void check_allocation_nodes(const JobGroup *group)
{
    CUdeviceptr copy = checked_allocate(group, BYTES);
    CUdeviceptr words = 0;
    if (!begin_capture(group))
        return;
    CHECKED(group, cuMemAllocAsync, &words, BYTES, stream_of(group));
    use_and_free(group, words, copy);
    run_graph(group, end_capture(group), NULL);
    expect_words(group, copy, PRESET + ADDEND, "a kernel between an allocation and a free node");
}

static void check_update(const JobGroup *group)
{
    CUdeviceptr words = checked_allocate(group, BYTES);
    CUgraph first = graph_that_adds(group, words, PRESET);
    run_graph(group, first, graph_that_adds(group, words, ADDEND));
    expect_words(group, words, ADDEND, "a kernel whose parameters were updated");
}

/* The condition is the handle's default. No loop is tried, as a wrong one would never end. */
static void add_if_node(const JobGroup *group, CUgraph graph, bool condition, CUgraph body)
{
    CUgraphNodeParams node = {
        CU_GRAPH_NODE_TYPE_CONDITIONAL,
        .conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 1, .ctx = group->context->handle}};
    if (!checked_passes(group))
        return;
    int status = driver.make_condition(&node.conditional.handle, graph, node.conditional.ctx,
                                       condition, CU_GRAPH_COND_ASSIGN_DEFAULT);
    CUgraphNode added;
    if (checked_call(group, "cuGraphConditionalHandleCreate", status))
        checked_call(group, "cuGraphAddNode", driver.add_node(&added, graph, NULL, NULL, 0, &node));
    CHECKED(group, cuGraphAddChildGraphNode, &added, *node.conditional.phGraph_out, NULL, 0, body);
}

static void check_conditional_nodes(const JobGroup *group)
{
    CUdeviceptr words = checked_allocate(group, BYTES);
    CUgraph graph = NULL;
    checked_compare(group, true, driver.make_condition && driver.add_node,
                    "whether the driver has the calls for them");
    CHECKED(group, cuGraphCreate, &graph, 0);
    add_if_node(group, graph, true, graph_that_adds(group, words, ADDEND));
    add_if_node(group, graph, false, graph_that_adds(group, words, PRESET));
    run_graph(group, graph, NULL);
    expect_words(group, words, ADDEND, "one if node that runs its kernel, and one that does not");
    /* No attribute says whether a GPU has them. */
    if (group->jobs->cell.error == CUDA_ERROR_NOT_SUPPORTED)
        group->jobs->cell = cell_skipped(REMARK_UNSUPPORTED);
}

static const char *lacks_conditional_nodes(const Setup *setup)
{
    return setup->driver_cuda < 128 ? "not tried on a driver before 570, where such a node can hang"
                                    : NULL;
}

static CUmemLocation location_of(const JobGroup *group)
{
    CUdevice device = 0;
    CHECKED(group, cuCtxGetDevice, &device);
    return (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, .id = device};
}

static void check_pool(const JobGroup *group)
{
    CUdeviceptr copy = checked_allocate(group, BYTES);
    CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED, .location = location_of(group)};
    CUmemoryPool pool;
    CUdeviceptr words = 0;
    if (!CHECKED(group, cuMemPoolCreate, &pool, &properties))
        return;
    CHECKED(group, cuMemAllocFromPoolAsync, &words, BYTES, pool, stream_of(group));
    use_and_free(group, words, copy);
    expect_words(group, copy, PRESET + ADDEND, "a kernel in memory from a new pool");
    driver.cuMemPoolDestroy(pool);
}

static void check_virtual_memory(const JobGroup *group)
{
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = location_of(group)};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle memory;
    CUdeviceptr start;
    size_t page;
    if (!CHECKED(group, cuMemGetAllocationGranularity, &page, &properties,
                 CU_MEM_ALLOC_GRANULARITY_MINIMUM) ||
        !CHECKED(group, cuMemAddressReserve, &start, 2 * page, 0, 0, 0) ||
        !CHECKED(group, cuMemCreate, &memory, page, &properties, 0))
        return;
    CHECKED(group, cuMemMap, start, page, 0, memory, 0);
    CHECKED(group, cuMemMap, start + page, page, 0, memory, 0);
    CHECKED(group, cuMemSetAccess, start, 2 * page, &access, 1);
    preset(group, start);
    add(group, start, ADDEND);
    expect_words(group, start + page, PRESET + ADDEND,
                 "a write through one mapping, read through another");
    CHECKED(group, cuMemUnmap, start, 2 * page);
    CHECKED(group, cuMemAddressFree, start, 2 * page);
    driver.cuMemRelease(memory);
}

#define FEATURE(order, name, title, function, ...)                                                 \
    EXPERIMENT(order, name, title, .check = (function), .source = add_source, .is_feature = true,  \
               __VA_ARGS__)

FEATURE(400, "graph-memset", "Memset nodes", check_memset_node, .lack = NULL);
FEATURE(410, "graph-copy", "Copy nodes", check_copy_node, .lack = NULL);
FEATURE(420, "graph-allocation", "Allocation nodes", check_allocation_nodes,
        .attribute = "memory_pools_supported");
FEATURE(430, "graph-conditional", "Conditional nodes", check_conditional_nodes,
        .lack = lacks_conditional_nodes);
FEATURE(440, "graph-update", "Updating a graph", check_update, .lack = NULL);
FEATURE(450, "memory-pools", "Memory pools", check_pool, .attribute = "memory_pools_supported");
FEATURE(460, "virtual-memory", "Virtual memory", check_virtual_memory,
        .attribute = "virtual_address_management_supported");
