/* Experiments, in the worker. Each sets the job's cell, and is false if the context is lost. */
#pragma once

#include "gpu/context.h"

typedef bool Experimenter(Context *context, Job *job);

Experimenter try_grids, try_array, try_linear;

/* These set the job's sample, unless the value could not be had. */
Experimenter measure_first_launch;
Experimenter measure_submit, measure_round_trip, measure_queued, measure_queue_depth,
    measure_instantiate, measure_start;
Experimenter measure_context_memory, measure_module_memory, measure_launch_memory;
