#include "probes/probe.h"

static void plan_arrays(Plan *plan)
{
    const int64_t *reported = plan->model->extents;
    if (reported[EXPERIMENT_FIRST_EXTENT] == UNKNOWN) {
        plan_omit(plan, "all", "texture and surface extents are known only from a driver");
        return;
    }
    for (int i = EXPERIMENT_FIRST_EXTENT; i < EXPERIMENT_COUNT; i++)
        if (reported[i] > 0)
            plan_edge(plan, (EdgePlan){experiment_names[i], experiments[i].title,
                                       TEXT("--experiment %s", experiment_names[i]), "amount", 1,
                                       2 * reported[i], .depth = DEPTH_NORMAL});
}

PROBE(130, "arrays", "the extents of textures and surfaces", plan_arrays);
