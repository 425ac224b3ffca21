/* A kernel's needs, from whatever its user has. */
#pragma once

#include "inspect/found.h"

/* Reads a build log ("-" is standard input), a binary, or PTX, which is compiled for `capability`
 * or, if that is UNKNOWN, for its own target. Release the kernels either way. */
bool inspect_file(const char *path, int64_t capability, FoundKernels *kernels, Error *error);

/* Whether this is the entry of its name that a GPU of this capability would run. */
bool inspect_runs_on(const FoundKernels *kernels, const FoundKernel *kernel, int64_t capability);

/* True of every kernel if `part` is NULL. */
bool inspect_has_part(const FoundKernel *kernel, const char *part);

/* The one kernel that runs on `capability` and has `part` in its name; `part` may be NULL. */
const FoundKernel *inspect_choose(const FoundKernels *kernels, const char *part, int64_t capability,
                                  Error *error);

/* Fills in the needs that `launch` leaves open, and the cluster that the kernel declares. */
void inspect_apply(const FoundKernel *kernel, int64_t capability, Launch *launch);

/* False if the launch asks for another cluster than the kernel was compiled for. */
bool inspect_cluster_fits(const FoundKernel *kernel, const Launch *launch);
