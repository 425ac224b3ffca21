#include "launch/experiment.h"

#include <assert.h>

REGISTRY(Experiment, experiments_all)

const char *experiment_names[EXPERIMENT_LIMIT + 1] = {"none"};

__attribute__((constructor)) static void name_experiments(void)
{
    size_t count;
    const Experiment *const *all = experiments_all(&count);
    assert(count < EXPERIMENT_LIMIT);
    for (size_t i = 0; i < count; i++)
        experiment_names[i + 1] = all[i]->name;
}

const Experiment *launch_experiment(const Launch *launch)
{
    size_t count;
    return launch->experiment ? experiments_all(&count)[launch->experiment - 1] : NULL;
}

bool launch_tries(const Launch *launch, Cause cause)
{
    const Experiment *experiment = launch_experiment(launch);
    return experiment && experiment->cause == cause;
}

bool launch_is_predictable(const Launch *launch)
{
    return !launch_tries(launch, CAUSE_NONE);
}
