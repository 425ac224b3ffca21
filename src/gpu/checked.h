/* For an experiment that checks what some work computed. It makes the cell a pass, and then
 * compares each value. */
#pragma once

#include "gpu/group.h"

/* Sets the cell from a CUDA call's answer: a pass, or a rejection at that stage. True for a pass.
 */
bool checked_call(const JobGroup *group, Stage stage, int status);

/* Runs the job's kernel as `launch` says. Its parameters are the address of `bytes` zeroed bytes,
 * which come back in `result`, and a 32-bit seed. False if the context is lost. */
bool checked_launch(const JobGroup *group, const Launch *launch, uint32_t seed, void *result,
                    size_t bytes);

/* Records the pair, and with the words what it is of. If the two differ, it makes the cell wrong
 * and returns false. Nothing is recorded once the cell is no pass, so the first fault stays. */
__attribute__((format(printf, 4, 5))) bool checked_compare(const JobGroup *group, int64_t expected,
                                                           int64_t got, const char *format, ...);
