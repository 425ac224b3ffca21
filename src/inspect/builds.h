/* A user's kernel, compiled again with caps on its registers. */
#pragma once

#include "inspect/request.h"
#include "results/part.h"

/* Fills one build for each of the request's caps. `notes` gets a sentence where a cap had no
 * effect, or failed. */
bool builds_make(const FoundKernel *kernel, InspectRequest request, CappedBuild *builds,
                 TextList *notes, Error *error);
