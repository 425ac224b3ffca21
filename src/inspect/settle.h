/* What holds, where several reports or files tell of one kernel. */
#pragma once

#include "inspect/request.h"

/* Makes the list, and lets the linker and the errors overrule ptxas. What a log says of several
 * targets becomes one entry for each GPU of the request. */
bool settle_kernels(FoundKernels *kernels, const InspectRequest *request, Error *error);
