#include "gpu/graph.h"

#include "gpu/driver.h"
#include "gpu/submit.h"

int graph_capture(Context *context, const Job *job, CUgraph *graph)
{
    CUstream stream = context->lanes->stream;
    *graph = NULL;
    int status = driver.cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    if (status)
        return status;
    for (int64_t node = 0; !status && node < launch_node_count(&job->launch); node++) {
        status = submit_job(context, context->lanes, job);
        context_beat(context);
    }
    CUresult ended = driver.cuStreamEndCapture(stream, graph);
    if (status && *graph)
        driver.cuGraphDestroy(*graph);
    return status ? status : (int)ended;
}

int graph_build(Context *context, const Job *job, CUgraphExec *executable)
{
    CUgraph graph;
    int status = graph_capture(context, job, &graph);
    if (status)
        return status;
    status = driver.cuGraphInstantiateWithFlags(executable, graph, 0);
    driver.cuGraphDestroy(graph);
    return status;
}
