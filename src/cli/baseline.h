#pragma once

#include "cli/options.h"

/* `run --baseline`: repeats each device's baseline, saves the results and prints the difference. */
Status baseline_run(const Options *given, const char *default_output);
