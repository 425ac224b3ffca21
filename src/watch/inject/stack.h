/* The frames that led to a call. */
#pragma once

#include "watch/event.h"

typedef struct {
    void *returns[EVENT_FRAME_LIMIT + 16];
    int count;
} Stack;

/* Quick enough for a failure that repeats millions of times. */
Stack stack_capture(void);

/* Adds them to the event, from the first that is outside the watcher and CUDA's libraries. */
void stack_describe(const Stack *stack, Event *event);
