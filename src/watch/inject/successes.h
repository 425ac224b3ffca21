/* Puts a launch that worked in the ledger, for --record. */
#pragma once

#include "watch/inject/calls.h"

/* Only the first of its kind costs a question to the driver. False after a fault. */
bool successes_enter(FinishedCall *finished);
