/* The maxrregcount axis of a sweep. */
#pragma once

#include "cli/from.h"

bool caps_check(const Options *options, const Sweep *sweep, Error *error);
/* Compiles the kernel at each cap, before the sweep is run. */
bool caps_build(const FromFile *from, Sweep *sweep, Backend *backend, Error *error);
/* Afterwards: the stand-in of a kernel that did not compile says nothing. */
void caps_mark_unbuilt(Sweep *sweep);
