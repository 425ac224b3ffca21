/* Reports of ptxas, nvlink and `cuobjdump -res-usage`, however a build tool has wrapped them. */
#pragma once

#include "base/text.h"
#include "inspect/found.h"

/* `start` is what was read from the descriptor already. */
bool build_log_read(int descriptor, Bytes start, FoundKernels *kernels, Error *error);
