/* Puts an explanation to the test, with the compiler and on a GPU. */
#pragma once

#include "inspect/request.h"
#include "judge/explanation.h"
#include "launch/backend.h"

/* Compiles the kernel with each cap that a fix proposes, and adds to the fix what that costs. */
void explain_spills(Explanation *explanation, const FoundKernel *kernel, InspectRequest request);

/* Tries the launch and each fix on generated kernels. Fixes that fail there are withdrawn. */
bool explain_try(Explanation *explanation, Backend *backend, Error *error);
