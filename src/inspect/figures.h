/* The numbers in the tools' reports. */
#pragma once

#include "inspect/found.h"

/* The number that follows `marker` in `text`, in decimal or with 0x, or UNKNOWN. */
int64_t figures_after(const char *text, const char *marker);

/* Reads the comma-separated list after "Used", in any order. It changes the text. */
void figures_read_used(char *text, KernelNeeds *needs);
