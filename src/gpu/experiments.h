/* Experiments, in the worker. Each sets the job's cell, and is false if the context is lost. */
#pragma once

#include "gpu/context.h"

typedef bool Experimenter(Context *context, Job *job);

Experimenter try_grids, try_array, try_linear;

/* This one sets the job's sample. */
Experimenter measure_first_launch;
