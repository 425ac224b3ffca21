/* A table for each probe's observations. */
#pragma once

#include "base/table.h"
#include "results/results.h"

typedef struct {
    Phrase heading;
    Table table;  /* the caller's to release; without rows if there is nothing to show */
    size_t shown; /* observations so far */
} ObservationTable;

/* Starts from a zeroed table. False after the last. */
bool observations_next_table(const Results *results, ObservationTable *next);
