/* Asks the driver about a call that has just ended. */
#pragma once

#include "watch/inject/calls.h"

/* Either kind of handle as a function of the current context, or NULL. */
CUfunction facts_function_of(void *handle);

/* Finds the handle that the call's arguments lack. The kernel's name is empty if nothing tells it.
 */
const char *facts_identify(FinishedCall *finished);

/* NULL if its loading was not seen. */
const LoadedCode *facts_code_of(const Attempt *attempt);

/* These leave the device as it is if there is no context. */
void facts_describe_device(Device *device);
void facts_gather(void *handle, Event *event);

/* Calls `work` where it may ask the driver questions, and read what the program passed. False after
 * a fault, when the driver is best left alone. */
bool facts_ask(void (*work)(void *context), void *context);
