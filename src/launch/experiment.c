#include "launch/experiment.h"

#include "launch/axis.h"

#include <assert.h>

REGISTRY(Experiment, all_experiments, experiment_count);

const char *experiment_names[EXPERIMENT_LIMIT + 1] = {"none"};

__attribute__((constructor)) static void name_experiments(void)
{
    assert(experiment_count < EXPERIMENT_LIMIT);
    for (size_t i = 0; i < experiment_count; i++)
        experiment_names[i + 1] = all_experiments[i]->name;
}

const Experiment *launch_experiment(const Launch *launch)
{
    if (launch_computes(launch))
        FOR_EACH (experiment, all_experiments, experiment_count)
            if ((*experiment)->takes_live_values)
                return *experiment;
    return launch->experiment ? all_experiments[launch->experiment - 1] : NULL;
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

bool launch_suits_experiment(const Launch *launch)
{
    const Experiment *experiment = launch_experiment(launch);
    if (!experiment || !experiment->check)
        return true;
    if (experiment->takes_launch)
        return launch_computes(launch) == experiment->takes_live_values &&
               launch->kernel.kind == KERNEL_CHECKING && !launch_is_graph(launch);
    Launch plain = launch_smallest();
    plain.experiment = launch->experiment;
    return launch_equal(launch, &plain);
}

const char *experiment_lack(const Experiment *experiment, const Setup *setup)
{
    if (experiment->is_feature && experiment->attribute &&
        details_attribute(&setup->details, experiment->attribute) <= 0)
        return "the driver does not report this feature";
    return experiment->lack ? experiment->lack(setup) : NULL;
}
