#include "probes/probe.h"

static void plan_concurrency(Plan *plan)
{
    plan_edge(plan, (EdgePlan){"grids", "Resident grids", "--experiment resident-grids", "amount",
                               1, 2 * plan->limit[LIMIT_RESIDENT_GRIDS], .depth = DEPTH_NORMAL});
    plan_observation(plan, (ObservationPlan){"first-launch",
                                             "A kernel's first launch waits for a running one",
                                             .measure = "first-launch-waits"});
}

PROBE(120, "concurrency", "kernels that run at once", plan_concurrency);
