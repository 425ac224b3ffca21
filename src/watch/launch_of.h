/* A watched call as a launch that the rules can judge. */
#pragma once

#include "model/model.h"
#include "watch/event.h"

Launch launch_of_call(const Asked *asked, const Resources *resources, const char *driver_log,
                      const Model *model);
