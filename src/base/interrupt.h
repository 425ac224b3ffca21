/* Ctrl-C, SIGTERM and SIGHUP as a request to stop, so that what was measured can be saved. */
#pragma once

#include "base/error.h"

void interrupt_catch(void);

/* Gives the signals their old meaning again, once there is nothing left to save. */
void interrupt_release(void);

/* False, with the error set, once a stop was asked for. */
bool interrupt_check(Error *error);
