/* Lets one of several processes have the machine to itself, so that its timings are its own. */
#pragma once

#include "base/error.h"

/* A descriptor for one process, opened before any of them starts; -1 on failure. `file` is any file
 * that they all share. */
int timing_lock_open(int file);
/* Called by the process that the descriptor is for. Without this call, the two below do nothing. */
void timing_lock_adopt(int lock);

/* Waits until every other process has ended or waits too. False if interrupted. */
bool timing_lock_acquire(Error *error);
/* Gives the lock up, and waits until no other process holds it. */
bool timing_lock_release(Error *error);
