/* Names for people, from mangled names. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With control characters replaced. The caller frees it. */
char *symbols_demangle(const char *name);
/* The same, with as many of its innermost brackets emptied as it takes to fit a line. */
char *symbols_brief(const char *name);
char *symbols_fit(const char *name, size_t width);

/* The plain name, less what another build of it may change: the namespaces that hold a file's hash,
 * or the version and targets of CUB and Thrust, and ABI tags such as numba's. The caller frees it.
 */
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
