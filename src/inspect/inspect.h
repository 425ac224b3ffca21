/* A kernel's needs, from whatever its user has. */
#pragma once

#include "inspect/request.h"

/* Reads a build log or a pasted error ("-" is standard input), a binary, a wheel, a folder, PTX or
 * source. Release the kernels either way: after a failure, their messages may tell more. */
bool inspect_file(const char *path, const InspectRequest *request, FoundKernels *kernels,
                  Error *error);

/* The one kernel with `part` in its name; `part` may be NULL. It may have a load error in place of
 * figures. */
const FoundKernel *inspect_choose(const FoundKernels *kernels, const char *part, Error *error);
