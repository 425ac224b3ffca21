/* The CUDA calls that are watched, and how to read their arguments. */
#pragma once

#include "watch/shared_log.h"

#include <cupti.h>

/* A call that makes a handle from one of an image, a file or another handle. */
typedef struct {
    void **made;
    const char *image, *path;
    const void *parent;
    const char *name;   /* of the kernel that is looked up, or NULL */
    bool is_of_context; /* a CUfunction is, and a CUkernel is not */
} Loading;

typedef struct {
    Asked asked;
    const void *host_function; /* how the runtime knows the kernel */
    void *handle; /* how the driver does, if it was called: a CUfunction or a CUkernel */
    CUgraph graph;
    Loading loading;
} Attempt;

/* Fills in what the arguments say. False if the call is of no interest after all. */
typedef bool ArgumentReader(const void *arguments, Attempt *attempt);

typedef struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    Action action;
    ArgumentReader *read; /* NULL for a runtime call whose driver call says it all */
    bool only_for_records;
} WatchedCall;

/* A watched call, on its way out. */
typedef struct {
    SharedLog *shared;
    const WatchedCall *call;
    const CUpti_CallbackData *data;
    int error;
    Attempt attempt;
    bool is_of_interest;
    void *loaded; /* the kernel that the runtime loaded during the call, if there was just one */
    const char *driver_log;
} FinishedCall;

extern const WatchedCall watched_calls[];
extern const size_t watched_call_count;

const WatchedCall *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id);

Attempt attempt_blank(void);
bool attempt_read_node(const CUDA_KERNEL_NODE_PARAMS *node, Attempt *attempt);

/* Asks the driver about a call that has just ended, and writes the facts to the shared log. */

/* Reads the environment when the driver does: a later change has no effect on it. */
void facts_prepare(void);

/* A repeat is only counted. Both return false after a memory fault, when the driver is best left
 * alone. A failure includes a launch whose shared size was truncated. */
bool facts_log_failure(FinishedCall *finished);
bool facts_log_success(FinishedCall *finished);

/* Calls `work`, in one thread at a time. False if it touched bad memory, which then does not end
 * the process. The program's own fault handlers are out of place only during the call. */
bool guard_run(void (*work)(void *context), void *context);
