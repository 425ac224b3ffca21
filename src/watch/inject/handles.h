/* What is known of the driver's handles from the calls that made them. */
#pragma once

#include <cuda.h>

/* A runtime before 13 rejects a bad shape without calling the driver, and then the name is all that
 * leads to the kernel's handle. `context` is NULL for a CUkernel, which belongs to none. */
void handles_remember(const char *name, CUcontext context, void *handle);

/* NULL if no kernel has this name, or several do. */
void *handles_find(const char *name, CUcontext context);

typedef enum {
    NOTE_CODE,    /* its LoadedCode */
    NOTE_NAME,    /* of a kernel that could not be loaded */
    NOTE_VERSION, /* changes when the handle goes to other code, or its opt-in changes */
} Note;

void handles_note(const void *handle, Note note, const void *value);
/* NULL if there is none. */
const void *handles_noted(const void *handle, Note note);
