/* What the reader of a report can do, which depends on whose kernel it is and what launched it. */
#pragma once

#include "watch/incident.h"

typedef struct {
    Phrase library;  /* the kernel's owner; empty if it is the user's own */
    LoadAdvice load; /* its reason is NULL unless a module did not load */
    char *text;      /* for a library's kernel, all that can be done; else a remark, or NULL */
} Advice;

Advice advice_for(const Incident *incident);
void advice_release(Advice *advice);
