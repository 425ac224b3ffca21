/* Follows code from the call that loads it to the handles of its kernels. */
#pragma once

#include "watch/inject/calls.h"

/* Where a call of ACT_LOAD got its code. It lasts as long as the process. NULL if unknown. */
const LoadedCode *loads_code_of(const Loading *loading);

/* Notes what such a call has made. */
void loads_follow(const Loading *loading, CUcontext context);

void loads_note_optin(const void *handle, int64_t bytes);
