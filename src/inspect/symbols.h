/* Names for people, from mangled names and from addresses in binaries. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With control characters replaced. The caller frees it. */
char *symbols_demangle(const char *name);
/* The same, with as many of its innermost brackets emptied as it takes to fit a line. */
char *symbols_brief(const char *name);

/* The plain name, less what another build of it may change: the namespaces that hold a file's hash,
 * or the version and targets of CUB and Thrust. The caller frees it. */
char *symbols_stable(const char *name);
/* Of a plain name, without its parameters. */
size_t symbols_stem_length(const char *plain);

typedef enum {
    LIKENESS_NONE,
    LIKENESS_PART,
    LIKENESS_WHOLE, /* with or without its parameters */
} Likeness;

/* Of a mangled name, or its plain form. A NULL `part` is a part of every name. */
Likeness symbols_likeness(const char *name, const char *part);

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
void symbols_look_up(Address *addresses, size_t count);

void address_release(Address *address);
