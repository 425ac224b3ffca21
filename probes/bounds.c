#include "probes/probe.h"

static void plan_bounds(Plan *plan)
{
    int64_t threads = plan->limit[LIMIT_BLOCK_THREADS];
    plan_sweep(plan, (SweepPlan){"threads", "Launch bounds by block size",
                                 .x = TEXT("threads=1:%ld", threads + WARP_THREADS),
                                 .y = TEXT("launch-bounds=64:%ld:64", threads)});

    plan_edge(plan,
              (EdgePlan){"at-256", "Threads under launch bounds of 256", "--launch-bounds 256",
                         "threads", 1, 2 * threads, .ask = "max_threads"});
    /* Bounds are not rounded to whole warps. */
    plan_edge(plan,
              (EdgePlan){"at-100", "Threads under launch bounds of 100", "--launch-bounds 100",
                         "threads", 1, 2 * threads, .ask = "max_threads"});
}

PROBE(70, "bounds", "launch bounds by block size", plan_bounds);
