/* One line of a tool's report. */
#pragma once

#include "inspect/found.h"

/* The number that follows `marker` in `text`, in decimal or with 0x, or UNKNOWN. */
int64_t log_line_number(const char *text, const char *marker);

/* Reads the comma-separated list after "Used", in any order, and changes the text. What the list
 * lacks is 0, unless it `may_go_on`. False if it breaks off within an item. */
bool log_line_read_used(char *text, bool may_go_on, FoundKernel *kernel);

/* Every kernel is charged for one barrier, so a count below two is not recorded. */
void log_line_set_barriers(int64_t count, KernelNeeds *needs);

/* Whether a compiler, a linker or a build tool says here that it failed. */
bool log_line_is_error(const char *line);

/* Undoes what terminals, editors and web pages do to a line: drops colour codes, straightens quotes
 * and makes each run of blanks one space. */
void log_line_normalise(char *line);
