/* What the rules make of a watched call. */
#pragma once

#include "explain/explain.h"
#include "watch/event.h"

typedef enum {
    INCIDENT_FAILURE,
    INCIDENT_STICKY,     /* the error is a fault of a kernel that was launched before */
    INCIDENT_TRUNCATION, /* it launched, with less shared memory than was asked for */
    INCIDENT_KIND_COUNT,
} IncidentKind;

extern const char *const incident_kind_names[INCIDENT_KIND_COUNT];

typedef struct {
    const Event *event;
    IncidentKind kind;
    /* CAUSE_NONE unless it is a failure. A broken rule counts only if it gives the same error. */
    Cause cause;
    Explanation explanation; /* only if incident_is_explained() */
} Incident;

Incident incident_diagnose(const Event *event);

static inline bool incident_is_explained(const Incident *incident)
{
    return incident->cause != CAUSE_NONE && incident->cause != CAUSE_UNEXPLAINED;
}

/* Whether they differ only in the process, the GPU or its free memory. */
bool incident_repeats(const Event *a, const Event *b);

void incident_release(Incident *incident);
