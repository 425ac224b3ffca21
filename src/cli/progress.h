/* A progress bar on stderr, drawn only if that is a terminal. */
#pragma once

#include <stddef.h>

void progress_show(const char *activity, size_t done, size_t total);
void progress_clear(void);
