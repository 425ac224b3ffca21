/* Handing jobs to the GPU, and judging what their kernels wrote back. */
#pragma once

#include "gpu/context.h"

/* One launch, with its parameters made in `lane`. Returns CUDA's error number. */
int submit_launch(const Kernel *kernel, const Launch *launch, Lane *lane, CUstream stream,
                  CUdeviceptr address, uint32_t token);

/* The job's launch, to write its report, into the lane's stream. */
int submit_job(Context *context, Lane *lane, const Job *job);

/* The job as a graph: its launch, once for each node, in a chain. Capture makes the nodes from the
 * very call that would have launched them, attributes and all. */
int graph_capture(Context *context, const Job *job, CUgraph *graph);
/* Captures the graph and instantiates it. */
int graph_build(Context *context, const Job *job, CUgraphExec *executable);

/* Leaves each cell rejected, or a pass that has yet to be judged. Does not wait for the GPU. */
void submit_jobs(Context *context, Job *jobs, size_t count);

/* Compares the job's report, once it is in the context, with the one that it should be. */
Cell submit_judge(const Context *context, const Job *job);

/* Records the launch in a graph that is never run: accepted, or else rejected. */
Cell submit_as_graph_node(Context *context, const Job *job);
