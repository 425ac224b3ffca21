/* The CUDA calls that are watched, and how to read their arguments. */
#pragma once

#include "watch/event.h"

#include <cupti.h>

typedef struct {
    Asked asked;
    const void *host_function; /* how the runtime knows the kernel */
    void *handle; /* how the driver does, if it was called: a CUfunction or a CUkernel */
    CUgraph graph;
} Attempt;

/* Fills in what the arguments say. False if the call is of no interest after all. */
typedef bool ArgumentReader(const void *arguments, Attempt *attempt);

typedef struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    Act act;
    ArgumentReader *read; /* NULL for a runtime call whose driver call says it all */
} WatchedCall;

extern const WatchedCall watched_calls[];
extern const size_t watched_call_count;

const WatchedCall *calls_find(CUpti_CallbackDomain domain, CUpti_CallbackId id);

Attempt attempt_blank(void);
bool attempt_read_node(const CUDA_KERNEL_NODE_PARAMS *node, Attempt *attempt);
