/* A user's program, run so that its streams, signals and exit status stay its own. */
#pragma once

#include "base/error.h"

/* Waits for as long as it runs, and passes on the signals that were meant for it. Gives its wait
 * status. Once it has started, a byte goes to the descriptor `announce`. This process is left
 * without its standard input and output. */
bool child_run(const char *const *words, int announce, int *status, Error *error);

/* Dies of the signal that the child died of. Returns if there was none. */
void child_share_death(int status);

/* For a helper that must outlast the signals which reach the child's whole process group. */
void child_ignore_signals(void);
