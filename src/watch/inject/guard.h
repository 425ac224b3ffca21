#pragma once

#include <stdbool.h>

/* Calls `work`, in one thread at a time. False if it touched bad memory, which then does not end
 * the process. The program's own fault handlers are out of place only during the call. */
bool guard_run(void (*work)(void *context), void *context);
