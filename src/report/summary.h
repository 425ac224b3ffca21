/* The parts of a run that are tables. In each, the first row is the heading. */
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

typedef struct {
    Phrase heading;
    Table table;  /* the caller's to release; without rows if there is nothing to show */
    size_t shown; /* observations so far */
} ObservationTable;

/* A table for each probe's observations. Starts from a zeroed table. False after the last. */
bool observations_next_table(const Results *results, ObservationTable *next);

/* A header and then a row for each cell. Several sweeps make one table: it begins with the sweep's
 * name, and has a column for every axis, empty where a sweep lacks it. */
void csv_write(FILE *out, const Results *results);
