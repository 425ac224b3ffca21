/* Asks the driver about a call that has just failed. */
#pragma once

#include "watch/inject/calls.h"

/* Either kind of handle as a function of the current context, or NULL. */
CUfunction facts_function_of(void *handle);

/* Fills in the kernel's resources, its name unless the event has one, and the device. */
void facts_gather(void *handle, Event *event);
