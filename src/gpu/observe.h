#pragma once

#include "gpu/context.h"

/* Runs the channel's first job twice, and gathers every fact about it in the channel's detail.
 * False if this worker must be replaced. */
bool observe_job(Context *context);
