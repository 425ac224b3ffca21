/* Asks the driver about a call that has just failed. */
#pragma once

#include "watch/inject/calls.h"

/* Either kind of handle as a function of the current context, or NULL. */
CUfunction facts_function_of(void *handle);

/* Empty if the driver does not tell. */
const char *facts_name_of(void *handle);

/* Fills in the kernel's resources and the device. */
void facts_gather(void *handle, Event *event);
