/* What the reader of a report can do, which depends on whose kernel it is and what launched it. */
#pragma once

#include "watch/incident.h"

typedef struct {
    Phrase library; /* that the kernel belongs to; empty if it is the user's own */
    char *reason;   /* that a module did not load; else NULL */
    Phrase build;   /* how it should have been built then */
    char *text;     /* for a library's kernel, all that can be done; else a remark, or NULL */
} Advice;

Advice advice_for(const Incident *incident);
void advice_release(Advice *advice);
