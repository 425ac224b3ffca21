/* Lets one of several processes have the machine to itself, so that its timings are its own. */
#pragma once

#include "base/error.h"

/* A seat for each process, taken before any starts: -1 on failure. `table` is any file. */
int turns_take_seat(int table);
/* In the process that the seat is for. Without this call, the two below do nothing. */
void turns_sit(int seat);

/* Waits until every other process has ended or waits too. False if interrupted. */
bool turns_begin_alone(Error *error);
/* Waits until no other is alone. */
bool turns_end_alone(Error *error);
