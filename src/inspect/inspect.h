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

/* A launch that someone asks about, and how much is known of it. */
typedef struct {
    Launch launch;
    FieldSet given;
    Phrase kernel;      /* its name, if it came from a file */
    const char *caveat; /* on that file's figures; may be NULL or empty */
    bool awaits_link;   /* it calls code that is not there yet, whose needs become its own */
    Phrase
        failure; /* the error that ended its build, unless the launch differs in what was refused */
} Question;

/* Fills in the needs that the launch leaves open. A block or grid that was not given becomes the
 * smallest that the kernel's declarations allow. */
void inspect_apply(const FoundKernel *kernel, int64_t capability, Question *question);
