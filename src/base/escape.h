/* Text that came from a user, a driver or a file stays text in every format. */
#pragma once

#include <stdio.h>

/* Replaces control characters, terminal escapes among them, and bytes that are no UTF-8 with '?'.
 */
void escape_controls(char *text);

/* The same as a copy, which the caller frees. */
char *escape_copy(const char *text);

/* The same, but line breaks stay. */
char *escape_copy_lines(const char *text);

/* For HTML and XML, in content and in quoted attributes. */
void escape_markup(FILE *out, const char *text);

/* Writes a gnuplot string expression, single-quoted: the only kind that runs no backquotes or
 * macros. */
void escape_gnuplot(FILE *out, const char *text);

/* Makes `text` safe as one component of a path. */
void escape_file_name(char *text);

/* Writes one field, which a spreadsheet will not take for a formula. */
void escape_csv(FILE *out, const char *text);
