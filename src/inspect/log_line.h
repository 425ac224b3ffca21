/* One line of a tool's report. */
#pragma once

#include "inspect/found.h"

/* The number that follows `marker` in `text`, in decimal or with 0x, or UNKNOWN. */
int64_t log_line_number(const char *text, const char *marker);

/* Reads the comma-separated list after "Used", in any order. It changes the text. */
void log_line_read_used(char *text, KernelNeeds *needs);

/* Undoes what terminals, editors and web pages do to a line: drops colour codes, straightens quotes
 * and makes each run of blanks one space. */
void log_line_normalise(char *line);
