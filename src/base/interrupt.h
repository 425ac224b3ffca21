/* What signals mean to this process. */
#pragma once

#include "base/error.h"

/* Children can be waited for, and a closed pipe or an outgrown file limit is an ordinary error. */
void interrupt_prepare(void);

/* Undoes that, before a user's program takes this process over. */
void interrupt_restore_inherited(void);

/* Takes Ctrl-C, SIGTERM and SIGHUP as a request to stop, so that what was measured can be saved. */
void interrupt_catch(void);

/* For a helper process: when a whole job is signalled, its parent decides what happens. */
void interrupt_ignore(void);

/* Gives the signals their old meaning again, once there is nothing left to save. */
void interrupt_release(void);

/* False, with the error set, once a stop was asked for. */
bool interrupt_check(Error *error);
