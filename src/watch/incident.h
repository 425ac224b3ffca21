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
    /* Only if incident_is_explained(). */
    Violation broken;
    Explanation explanation;
    size_t report; /* the number of the text that tells of it and its like */
} Incident;

Incident incident_diagnose(const Event *event);

/* By a rule, which a module that does not load has none of. */
static inline bool incident_is_explained(const Incident *incident)
{
    return incident->broken.rule != NULL;
}

/* Whether they differ only in the process, the GPU or its free memory. */
bool incident_repeats(const Event *a, const Event *b);

/* Whether they are one bug: the same kernel, cause and call site, whatever the shape. */
bool incident_is_like(const Incident *a, const Incident *b);

void incident_release(Incident *incident);
