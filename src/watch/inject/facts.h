/* Asks the driver about a call that has just ended, and writes the facts to the shared log. */
#pragma once

#include "watch/inject/calls.h"

/* Reads the environment when the driver does: a later change has no effect on it. */
void facts_prepare(void);

/* A repeat is only counted. Both return false after a memory fault, when the driver is best left
 * alone. A failure includes a launch whose shared size was truncated. */
bool facts_log_failure(FinishedCall *finished);
bool facts_log_success(FinishedCall *finished);
