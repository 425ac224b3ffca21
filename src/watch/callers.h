/* The program's own frames behind a watched call, by name and line. */
#pragma once

#include "watch/event.h"

typedef struct Address Address;

/* The addresses looked up so far. Starts zeroed. */
typedef struct {
    Address *list;
    size_t count;
} AddressCache;

typedef struct {
    const Frame *frame;
    char *function;     /* empty if unknown */
    const char *source; /* "file:line", or empty */
} Caller;

typedef struct {
    Caller *list; /* the innermost first */
    size_t count;
} Callers;

/* Leaves out a statically linked runtime, nvcc's stubs, and the C and C++ libraries. The
 * result points into the cache and the event. */
Callers callers_find(AddressCache *cache, const Event *event);

void callers_release(Callers *callers);
void address_cache_release(AddressCache *cache);
