#include "launch/launch.h"
#include "probes/probe.h"

static void plan_params(Plan *plan)
{
    int64_t bytes = plan->limit[LIMIT_PARAMS];
    int64_t args = bytes / ARGUMENT_BYTES;
    Phrase threads = phrase("threads=1:%ld:x2", plan->limit[LIMIT_BLOCK_THREADS]);
    plan_sweep(plan, (SweepPlan){"struct", "Parameter bytes in one struct, by block size",
                                 .x = TEXT("params=16:%ld:x2", 2 * bytes + 8), threads.text});
    plan_sweep(plan, (SweepPlan){"args", "Separate arguments by block size",
                                 .x = TEXT("args=4:%ld:x2", 2 * args + 2), threads.text});

    plan_edge(plan, (EdgePlan){"bytes", "Parameter bytes", .axis = "params", SMALLEST_PARAM_BYTES,
                               2 * bytes});
    plan_edge(plan, (EdgePlan){"count", "Separate four-byte arguments", .axis = "args",
                               SMALLEST_PARAM_BYTES / ARGUMENT_BYTES, 2 * args});
    if (bytes > plan->limit[LIMIT_LEGACY_PARAMS])
        plan_edge(plan, (EdgePlan){"legacy", "Parameter bytes under PTX ISA 7.8", "--ptx-isa 7.8",
                                   "params", SMALLEST_PARAM_BYTES, 2 * bytes});
}

PROBE(50, "params", "the size of the argument list", plan_params);
