/* Puts a call that failed, or had its shared size truncated, in the ledger. */
#pragma once

#include "watch/inject/calls.h"
#include "watch/ledger.h"

typedef struct {
    Ledger *ledger;
    const WatchedCall *call;
    const CUpti_CallbackData *data;
    int error;
    Attempt attempt;
    void *loaded; /* the kernel that the runtime loaded during the call, if there was just one */
    const char *driver_log;
} FinishedCall;

/* Reads the environment when the driver does: a later change has no effect on it. */
void record_prepare(void);

/* A repeat is only counted. False after a fault, when the driver is best left alone. */
bool record_call(FinishedCall *finished);
