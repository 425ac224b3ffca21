/* A line of a log, as terminals, editors and web pages leave it. */
#pragma once

/* Drops colour codes, straightens quotes and makes each run of blanks one space. */
void log_line_normalise(char *line);
