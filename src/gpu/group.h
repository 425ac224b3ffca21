/* A group is a row of jobs that can be in flight together, because they need the same settings. */
#pragma once

#include "gpu/context.h"

typedef struct JobGroup {
    Context *context;
    Job *jobs;
    size_t count;
} JobGroup;

/* Applies the settings. If that fails, it sets the cells and returns false. */
bool group_configure(const JobGroup *group);

/* Launches, waits and checks the reports. False if the context is lost. */
bool group_attempt(const JobGroup *group);

/* Puts every setting back and marks the jobs done. False if the worker must be replaced. */
bool group_finish(const JobGroup *group);

/* Runs the channel's remaining jobs. False if this worker must be replaced. */
bool groups_run(Context *context);

/* Launches the jobs as they are, and judges what they wrote. */
bool group_launch_and_check(const JobGroup *group);

/* For an experiment that checks what some work computed. It makes the cell a pass, and then
 * compares each value. */

/* Sets the cell from a CUDA call's answer: a pass, or a rejection at that stage. True for a pass.
 */
bool checked_call(const JobGroup *group, Stage stage, int status);

/* Runs the job's kernel as `launch` says. Its parameters are the address of `bytes` zeroed bytes,
 * which come back in `result`, and a 32-bit seed. False if the context is lost. */
bool checked_launch(const JobGroup *group, const Launch *launch, uint32_t seed, void *result,
                    size_t bytes);

/* Records the pair, and with the words what it is of. If the two differ, it makes the cell wrong
 * and returns false. Nothing is recorded once the cell is no pass, so the first fault stays. */
__attribute__((format(printf, 4, 5))) bool checked_compare(const JobGroup *group, int64_t expected,
                                                           int64_t got, const char *format, ...);

/* Handing jobs to the GPU, and judging what their kernels wrote back. */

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
