/* The parts of a run that are tables. In each, the first row is the heading, and a table with
 * nothing to show has no rows at all. */
#pragma once

#include "base/table.h"
#include "plots/picture.h"

Table summary_limits(const Results *results);

#define PLAIN_PLANES_HEADING "Sweeps that need no plot"

/* Takes the planes that a sentence describes fully out of the list, and gives a row for each. */
Table summary_take_plain_planes(Pictures *pictures);
void summary_print_table(FILE *out, const char *title, Table table, const Setup *setup);

/* Adds sentences to one column: what was rounded, skipped, left out or amiss. */
void summary_add_notes(Table *table, const Results *results);

/* These and the tables of observations, as text. */
void summary_print(FILE *out, const Results *results);
void summary_print_notes(FILE *out, const Results *results);
