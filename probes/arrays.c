#include "probes/probe.h"

static void plan_arrays(Plan *plan)
{
    size_t count;
    const Experiment *const *all = experiments_all(&count);
    bool is_reported = false;
    for (size_t i = 0; i < count; i++) {
        if (all[i]->cause != CAUSE_EXTENT)
            continue;
        int64_t reported = details_attribute(&plan->setup->details, all[i]->attribute);
        is_reported |= reported != UNKNOWN;
        if (reported > 0)
            plan_edge(plan,
                      (EdgePlan){all[i]->name, all[i]->title, TEXT("--experiment %s", all[i]->name),
                                 "amount", 1, 2 * reported, .depth = DEPTH_NORMAL});
    }
    if (!is_reported)
        plan_omit(plan, "all", "texture and surface extents are known only from a driver");
}

PROBE(130, "arrays", "the extents of textures and surfaces", plan_arrays);
