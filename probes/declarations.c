#include "probes/probe.h"

static void plan_cluster_declarations(Plan *plan)
{
    plan_sweep(plan, (SweepPlan){"required-cluster", "Required cluster by cluster size",
                                 "--grid 840", "cluster.x=1:8", "required-cluster.x=1:4"});
    plan_sweep(plan, (SweepPlan){"required-grid", "Required cluster by grid size",
                                 .x = "grid.x=1:16", "required-cluster.x=1:4"});
    plan_edge(plan, (EdgePlan){"max-cluster", "Cluster size where at most 2 is declared",
                               "--max-cluster 2", "cluster.x", 1, 64, .follower = "grid.x"});
    plan_observation(
        plan, (ObservationPlan){"explicit", "Explicit cluster, none set", "--explicit-cluster"});
    plan_observation(plan, (ObservationPlan){"explicit-set", "Explicit cluster, one set",
                                             "--explicit-cluster --cluster 2 --grid 2"});
    if (setup_compiling_cuda(plan->setup) < 130) {
        plan_omit(plan, "cuda-13",
                  "grids that count clusters, and large static shared memory, need CUDA 13");
        return;
    }
    plan_observation(
        plan, (ObservationPlan){
                  "counts-clusters", "A grid that counts clusters",
                  "--required-block 128 --required-cluster 2 --blocks-are-clusters --grid 3"});
    plan_edge(plan, (EdgePlan){"large-static", "Static shared bytes in architecture-specific code",
                               "--arch-specific", "static-shared", 0,
                               2 * plan->limit[LIMIT_OPTIN_SHARED], .depth = DEPTH_NORMAL});
}

static void plan_declarations(Plan *plan)
{
    const int64_t *limit = plan->limit;
    plan_sweep(plan, (SweepPlan){"required-block", "Required block by block size",
                                 .x = "threads=1,32:256:32", "required-block.x=32:256:x2"});
    plan_observation(plan, (ObservationPlan){"required-shape", "Required block in another shape",
                                             "--required-block 128 --block 64x2"});
    /* Each of these is launched as 1x1x1, which the driver turns into the required block. */
    plan_edge(plan, (EdgePlan){"required-threads", "Required block x", .axis = "required-block.x",
                               1, 2 * limit[LIMIT_BLOCK_THREADS], .depth = DEPTH_NORMAL});
    plan_edge(plan, (EdgePlan){"barriers", "Named barriers", .axis = "barriers", 1,
                               2 * limit[LIMIT_BLOCK_BARRIERS]});
    plan_edge(plan, (EdgePlan){"constant", "Constant bytes", .axis = "constant", 0,
                               2 * limit[LIMIT_CONSTANT]});
    if (limit[LIMIT_COOPERATIVE] != 0 && limit[LIMIT_SM_COUNT] != UNKNOWN &&
        limit[LIMIT_SM_BARRIERS] != UNKNOWN)
        for (int barriers = 3; barriers <= 16; barriers += 13)
            plan_edge(plan,
                      (EdgePlan){TEXT("barriers-%d", barriers),
                                 TEXT("Cooperative blocks of 32 threads, %d barriers", barriers),
                                 TEXT("--cooperative --block 32 --barriers %d", barriers), "grid.x",
                                 1, 4 * limit[LIMIT_SM_COUNT] * limit[LIMIT_SM_BLOCKS],
                                 .ask = "resident_blocks"});
    if (limit[LIMIT_CLUSTER] > 0)
        plan_cluster_declarations(plan);
}

PROBE(95, "declarations", "required blocks and clusters, named barriers and constant data",
      plan_declarations);
