/* The back end that the flags ask for. */
#pragma once

#include "cli/options.h"

/* The model if --model was given, else the GPU; never the one in place of the other. NULL on
 * failure. */
Backend *target_open(const Options *options, Error *error);

/* The set-up that a --model and the flags beside it stand for. */
bool target_describe_model(const Options *options, const char *model, Setup *setup, Error *error);
