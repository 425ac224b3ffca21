/* The CUDA calls that are watched, and how to read their arguments. */
#pragma once

#include "watch/shared_log.h"

#include <cupti.h>

/* Attributes that only the headers from 13.2 or 13.4 on name. */
enum {
    LAUNCH_CLUSTER_MODE = 17,
    LAUNCH_SHARED_MODE = 18,
    FUNCTION_SHARED_MODE = 17
};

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
    CUstream stream;   /* of a launch, or the one that is waited for */
    CUcontext context; /* that is waited for, if it is not the current one */
    enum {
        WAITS_FOR_NOTHING,
        WAITS_FOR_STREAM,
        WAITS_FOR_CONTEXT
    } waits;
    Loading loading;
} Attempt;

/* Fills in what the arguments say. False if the call is of no interest after all. */
typedef bool ArgumentReader(const void *arguments, Attempt *attempt);

typedef struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    const char *name;
    Action action;
    ArgumentReader *read; /* NULL for a runtime call whose driver call says it all */
    enum {
        ALWAYS,
        FOR_RECORDS,
        WITHOUT_LOG /* in a driver that has none to tell of a fault */
    } when;
} WatchedCall;

/* A watched call, on its way out. */
typedef struct {
    SharedLog *shared;
    const WatchedCall *call;
    const char *name;
    const CUpti_CallbackData *data; /* NULL if only the driver's log tells of the call */
    int error;
    Attempt attempt;
    bool is_of_interest;
    void *loaded; /* the kernel that the runtime loaded during the call, if there was just one */
    const char *driver_log;
} FinishedCall;

extern const WatchedCall watched_calls[];
extern const size_t watched_call_count;

const WatchedCall *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id);
/* Stands for any call of that API that is not watched. */
const WatchedCall *calls_other(CUpti_CallbackDomain domain);
/* By the name that the driver's log gives it. Any call that is not watched is of ACTION_OTHER. */
const WatchedCall *calls_find_logged(const char *name);

/* Whether it could be a kernel's, and is not stray bytes. */
bool name_is_plausible(const char *name);

extern const Attempt blank_attempt;
void asked_take_attribute(Asked *asked, int id, const CUlaunchAttributeValue *value);
bool attempt_read_node(const CUDA_KERNEL_NODE_PARAMS *node, Attempt *attempt);

/* The callbacks for CUPTI and for the driver's log, whose data is the shared log. */
void follow_call(void *shared, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
void follow_log(void *shared, int level, char *message, size_t length);

/* Asks the driver about a call that has just ended, and writes the facts to the shared log. */

/* A repeat is only counted. Both return false after a memory fault, when the driver is best left
 * alone. A failure includes a launch whose shared size was truncated. */
bool facts_log_failure(FinishedCall *finished);
bool facts_log_success(FinishedCall *finished);

/* Calls `work`, in one thread at a time. False if it touched bad memory, which then does not end
 * the process. The program's own fault handlers are out of place only during the call. */
bool guard_run(void (*work)(void *context), void *context);

/* The same, for a thread that may hold a lock which another thread's `work` needs. If its turn does
 * not come within a second, it calls `instead`, which must be safe without the guard. */
bool guard_run_or(void (*work)(void *context), void (*instead)(void *context), void *context);
