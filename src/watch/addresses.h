/* The functions and lines at addresses in a binary. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One function at an address. Either text is empty where the binary does not tell. */
typedef struct {
    char *function;
    char *source; /* "file:line" */
} Place;

/* Starts with a module and an offset. Inlining puts several places at one address. */
typedef struct {
    char *module;
    int64_t offset;
    Place *places; /* the innermost first */
    size_t place_count;
} Address;

/* Asks addr2line about addresses of one module. Without it, or without symbols, they get no places.
 */
void addresses_look_up(Address *addresses, size_t count);

void address_release(Address *address);
