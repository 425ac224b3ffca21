#include "watch/inject/graph.h"

#include "gpu/driver.h"
#include "gpu/query.h"
#include "watch/inject/facts.h"

#include <stdlib.h>
#include <string.h>

static void read_node_attributes(CUgraphNode node, Asked *asked)
{
    CUlaunchAttributeValue value;
    if (!driver.cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value))
        asked->cooperative = value.cooperative;
    if (!driver.cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                              &value) &&
        value.clusterDim.x > 0)
        asked->cluster = (Shape){value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
}

static bool has_too_many_threads(const Attempt *attempt)
{
    int64_t most = query_attribute(facts_function_of(attempt->handle),
                                   CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    return most != UNKNOWN && shape_volume(attempt->asked.block) > most;
}

/* `named` is a node's address, or 0 to go by the threads. */
static bool take_if_refused(CUgraphNode node, uintptr_t named, Attempt *attempt)
{
    CUDA_KERNEL_NODE_PARAMS parameters;
    Attempt candidate = attempt_blank();
    if (driver.cuGraphKernelNodeGetParams(node, &parameters))
        return false;
    attempt_read_node(&parameters, &candidate);
    if (named ? (uintptr_t)node != named : !has_too_many_threads(&candidate))
        return false;
    read_node_attributes(node, &candidate.asked);
    *attempt = candidate;
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): graphs nest. */
static bool search(CUgraph graph, uintptr_t named, Attempt *attempt)
{
    size_t count = 0;
    driver.cuGraphGetNodes(graph, NULL, &count);
    CUgraphNode *nodes = calloc(count + 1, sizeof(CUgraphNode));
    if (!nodes || driver.cuGraphGetNodes(graph, nodes, &count))
        count = 0;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child;
        driver.cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            found = take_if_refused(nodes[i], named, attempt);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 !driver.cuGraphChildGraphNodeGetGraph(nodes[i], &child))
            found = search(child, named, attempt);
    }
    free(nodes);
    return found;
}

void graph_find_refused_node(const char *driver_log, Attempt *attempt)
{
    const char *address = strstr(driver_log, " 0x");
    if (!address || !search(attempt->graph, strtoull(address, NULL, 16), attempt))
        search(attempt->graph, 0, attempt);
}
