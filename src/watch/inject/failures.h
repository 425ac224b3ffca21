/* Puts a call that failed, or had its shared size truncated, in the ledger. */
#pragma once

#include "watch/inject/calls.h"

/* Reads the environment when the driver does: a later change has no effect on it. */
void failures_prepare(void);

/* A repeat is only counted. False after a fault. */
bool failures_enter(FinishedCall *finished);
