#include "probes/probe.h"

static void plan_arrays(Plan *plan)
{
    bool is_reported = false;
    for (size_t i = 0; i < experiment_count; i++) {
        if (all_experiments[i]->cause != CAUSE_EXTENT)
            continue;
        int64_t reported = details_attribute(&plan->setup->details, all_experiments[i]->attribute);
        is_reported |= reported != UNKNOWN;
        if (reported > 0)
            plan_edge(plan, (EdgePlan){all_experiments[i]->name, all_experiments[i]->title,
                                       TEXT("--experiment %s", all_experiments[i]->name), "amount",
                                       1, 2 * reported, .depth = DEPTH_NORMAL});
    }
    if (!is_reported)
        plan_omit(plan, "all", "texture and surface extents are known only from a driver");
}

PROBE(130, "arrays", "the extents of textures and surfaces", plan_arrays);
