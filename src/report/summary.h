/* The parts of a run that are tables. In each, the first row is the heading, and a table with
 * nothing to show has no rows at all. */
#pragma once

#include "base/table.h"
#include "results/results.h"

Table summary_limits(const Results *results);

/* One column of sentences, without a heading: what was rounded, skipped, left out or amiss. */
Table summary_notes(const Results *results);

/* These and the tables of observations, as text. */
void summary_print(FILE *out, const Results *results);
void summary_print_notes(FILE *out, const Results *results);
