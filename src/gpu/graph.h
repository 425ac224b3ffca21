/* A job as a graph: its launch, once for each node, in a chain. Each returns CUDA's error number.
 */
#pragma once

#include "gpu/context.h"

/* Capture makes the nodes from the very call that would have launched them, attributes and all. */
int graph_capture(Context *context, const Job *job, CUgraph *graph);

/* Captures and instantiates it. */
int graph_build(Context *context, const Job *job, CUgraphExec *executable);
