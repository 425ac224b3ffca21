/* Kernels that a build log or a binary tells of. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "launch/axis.h"
#include "launch/launch.h"

#include <stddef.h>

typedef enum {
    ORIGIN_ERROR, /* only a compiler's complaint names it */
    ORIGIN_PTXAS,
    ORIGIN_NVLINK,
    ORIGIN_USAGE, /* cuobjdump -res-usage */
    ORIGIN_UNLINKED,
    ORIGIN_LINKED,
} Origin;

typedef struct {
    char *name;         /* as the tool spells it */
    int64_t capability; /* of its target; may be UNKNOWN */
    bool exact_target;  /* such as sm_90a, which runs on no other capability */
    Origin origin;
    KernelNeeds needs;   /* the shared size is as printed, which may include reserved bytes */
    FieldSet known;      /* needs that were read, and are as small as they can be */
    bool calls_out;      /* to functions in other files */
    bool refused;        /* the compiler complained of it */
    bool recursive;      /* its stack size cannot be known */
    const char *failure; /* the first error of its build, which the list owns; or NULL */
} FoundKernel;

typedef struct {
    FoundKernel *list;
    size_t count;
    size_t name_bytes;
    char *failure;
    bool from_ptx; /* so the figures are for the target that was asked for */
    void *index;   /* a tsearch() tree, so that a log that repeats itself takes no more memory */
} FoundKernels;

/* With every need UNKNOWN. The name is not copied. */
FoundKernel found_blank(char *name, Origin origin);

/* Reads the "90a" of "sm_90a". */
void found_set_target(FoundKernel *kernel, const char *digits);

/* "sm_90a", or empty if it is not known. */
Phrase found_target(const FoundKernel *kernel);

/* Copies the kernel, unless the very same is there. */
bool found_add(FoundKernels *kernels, const FoundKernel *kernel, Error *error);

/* Sorts them by name and target, and lets what the linker and the errors say overrule ptxas. */
bool found_settle(FoundKernels *kernels, Error *error);
void found_release(FoundKernels *kernels);

/* The needs on a GPU of this capability, without the shared bytes that the system reserves. */
KernelNeeds found_needs(const FoundKernel *kernel, int64_t capability);

/* What limits the trust in its figures, or the empty string. */
const char *found_caveat(const FoundKernel *kernel, int64_t capability);
