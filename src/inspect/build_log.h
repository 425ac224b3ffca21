/* Reports of ptxas, nvlink and `cuobjdump -res-usage`, however a build tool has wrapped them. */
#pragma once

#include "base/text.h"
#include "inspect/found.h"

/* `start` is what was read from the descriptor already. The messages are gathered even if the
 * reports are refused. */
bool build_log_read(int descriptor, Bytes start, const char *file, FoundKernels *kernels,
                    Error *error);
