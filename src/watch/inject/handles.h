/* What is known of the driver's handles, from the calls that loaded their code and made them. */
#pragma once

#include "watch/inject/calls.h"

/* Where a call of ACTION_LOAD got its code. It lasts as long as the process. NULL if unknown. */
const LoadedCode *handles_code_of(const Loading *loading);

/* Notes what such a call has made. */
void handles_follow_load(const Loading *loading, CUcontext context);

void handles_note_optin(const void *handle, int64_t bytes);

/* NULL if no kernel has this name, or several do. A runtime before 13 rejects a bad shape without
 * calling the driver, and then only the name leads to the kernel's handle. */
void *handles_find(const char *name, CUcontext context);

typedef enum {
    NOTE_CODE,    /* its LoadedCode */
    NOTE_NAME,    /* of a kernel that could not be loaded */
    NOTE_VERSION, /* changes when the handle goes to other code, or its opt-in changes */
} Note;

void handles_note(const void *handle, Note note, const void *value);
/* NULL if there is none. */
const void *handles_noted(const void *handle, Note note);
