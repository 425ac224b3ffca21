#include "probes/probe.h"

static void plan_grid(Plan *plan)
{
    plan_sweep(plan,
               (SweepPlan){"xy", "Grid x by y", .x = "grid.x=1:2G:x2", .y = "grid.y=1:128K:x2"});
    plan_sweep(plan,
               (SweepPlan){"yz", "Grid y by z", .x = "grid.y=1:128K:x2", .y = "grid.z=1:128K:x2"});

    /* The largest grid x runs for over a second. */
    plan_edge(plan,
              (EdgePlan){"x", "Grid x", .axis = "grid.x", 1, UINT32_MAX, .depth = DEPTH_NORMAL});
    plan_edge(plan, (EdgePlan){"y", "Grid y", .axis = "grid.y", 1, UINT32_MAX});
    plan_edge(plan, (EdgePlan){"z", "Grid z", .axis = "grid.z", 1, UINT32_MAX});
}

PROBE(20, "grid", "grid dimensions", plan_grid);
