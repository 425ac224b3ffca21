/* The host's processors, as far as they bear on a timing. */
#pragma once

#include "base/text.h"

/* Empty if the system does not tell. */
Phrase host_cpu_name(void);

/* Clock ticks of all processors together, since the host started. Zero if the system does not tell.
 */
typedef struct {
    int64_t busy, total, processors;
} HostTicks;

HostTicks host_ticks(void);

/* Whether, between the two, others kept over a quarter of the processors busy. One is taken to be
 * ours. */
bool host_was_loaded(HostTicks before, HostTicks after);
