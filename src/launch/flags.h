/* A launch as command-line flags: the one text form, used by the command line, the probes and the
 * results file alike. */
#pragma once

#include "launch/axis.h"

bool flags_apply(const LaunchField *flag, const char *argument, Launch *launch, Error *error);

/* Reads words such as "--block 32x8 --null", starting from the smallest launch. */
bool flags_parse(const char *text, Launch *launch, Error *error);

/* The flags that give `launch`; empty for the smallest. The caller frees them. */
char *flags_text(const Launch *launch);

/* The flags to append to those of `base` to get `launch`, which must only add or alter. */
char *flags_difference(const Launch *base, const Launch *launch);
