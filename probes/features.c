#include "probes/probe.h"

static void plan_features(Plan *plan)
{
    FOR_EACH (entry, all_experiments, experiment_count) {
        const Experiment *feature = *entry;
        if (feature->is_feature)
            plan_observation(plan, (ObservationPlan){feature->name, feature->title,
                                                     TEXT("--experiment %s", feature->name)});
    }
}

PROBE(190, "features", "whether graphs, memory pools, tensor copies and other features work",
      plan_features);
