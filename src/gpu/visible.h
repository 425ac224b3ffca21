/* Most drivers show a process only the first MIG instance in CUDA_VISIBLE_DEVICES. So where that
 * variable lists MIG instances, each worker narrows it to the one that it is to use. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The number of entries in the variable if it lists a MIG instance, else 0. */
size_t visible_instance_count(void);

/* Narrows the variable to the entry that `selector` names by position or UUID, and returns its
 * position. UNKNOWN, with nothing changed, if there is no such instance. */
int64_t visible_narrow(const char *selector);
