#pragma once

#include "watch/inject/calls.h"

/* Fills the attempt from the kernel node that kept its graph from being instantiated: the one that
 * the driver's log names or, where the log names none, one with more threads than its kernel takes.
 */
void graph_find_refused_node(const char *driver_log, Attempt *attempt);
