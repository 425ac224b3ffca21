/* The Python frames of the calling thread. */
#pragma once

#include "watch/event.h"

typedef struct {
    struct {
        const char *code;
        int64_t line;
    } list[PYTHON_FRAME_LIMIT];
    size_t count;
} PythonStack;

/* Looks for an interpreter in this process. */
void python_prepare(void);

/* Both only read memory, so they need no GIL. They must run under guard_run(). */
void python_capture(PythonStack *stack);
void python_describe(const PythonStack *stack, PythonFrames *frames);
