/* The facts about one call of a watched program. Plain data: it crosses between processes. */
#pragma once

#include "launch/launch.h"
#include "launch/setup.h"

enum {
    EVENT_FRAME_LIMIT = 24
};

typedef enum {
    ACT_LAUNCH,
    ACT_NODE,         /* adding or changing a graph's kernel node */
    ACT_INSTANTIATE,  /* of a graph; the facts are those of the node at fault, if it is found */
    ACT_GRAPH_LAUNCH, /* has no kernel of its own */
    ACT_OPTIN,
    ACT_COUNT,
} Act;

extern const char *const act_names[ACT_COUNT];

/* What the program asked for. A shape that it did not give is all UNKNOWN. */
typedef struct {
    Shape grid, block, cluster;
    int64_t shared_bytes; /* dynamic, or the opt-in's; negative if the program's was */
    int64_t buffer_bytes; /* of parameters passed as one buffer; else UNKNOWN */
    bool cooperative;
} Asked;

typedef struct {
    char module[512];
    char symbol[512]; /* empty unless the module exports it */
    int64_t offset;   /* of the call, as an address in the module's file */
} Frame;

typedef struct {
    Act act;
    char call[64];
    int error;     /* 0 for a launch that worked with its shared size truncated */
    bool blocking; /* CUDA_LAUNCH_BLOCKING was on */
    int64_t process;
    char program[64];
    char kernel[8192]; /* mangled; empty if unknown */
    Asked asked;
    Resources resources;
    Setup setup; /* the free memory and the stack limit are those after the call */
    char driver_log[512];
    size_t frame_count;
    Frame frames[EVENT_FRAME_LIMIT];
} Event;

static inline bool act_is_launch(Act act)
{
    return act == ACT_LAUNCH || act == ACT_GRAPH_LAUNCH;
}

/* Whether the shared size is one that the runtime cuts to 32 bits. */
static inline bool asked_is_truncated(Act act, const Asked *asked)
{
    return act == ACT_LAUNCH && (uint64_t)asked->shared_bytes > UINT32_MAX;
}

/* How much of a driver's log line is the same in every repeat: all up to an address. */
size_t event_log_length(const char *driver_log);
