/* The frames that led to a call. */
#pragma once

#include "watch/event.h"

typedef struct {
    void *returns[EVENT_FRAME_LIMIT + 16];
    int count;
} Stack;

void stack_prepare(void);

/* Quick enough for a failure that repeats millions of times. */
Stack stack_capture(void);

/* The file that an address lies in. False if it is in none. */
bool stack_locate(const void *address, Frame *frame);

/* Fills at most `limit` frames, from the first that is outside the watcher and CUDA's libraries. */
size_t stack_describe(const Stack *stack, Frame *frames, size_t limit);
