/* The program's own frames behind a watched call, by name and line. */
#pragma once

#include "watch/event.h"

/* One function at an address. Inlining puts several at one. */
typedef struct {
    const Frame *frame;
    char *function; /* empty if unknown */
    char *source;   /* "file:line", or empty */
} Caller;

typedef struct {
    Caller *list; /* the innermost first */
    size_t count;
} Callers;

/* Those of the addresses looked up so far. It starts zeroed, and points into their events. */
typedef Callers AddressCache;

/* Leaves out a statically linked runtime, nvcc's stubs, and the C and C++ libraries. The
 * caller frees the list, whose texts are the cache's. */
Callers callers_find(AddressCache *cache, const Event *event);
void address_cache_release(AddressCache *cache);
