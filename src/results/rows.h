/* The run-length text of a results file: rows of cells, rows of samples, and an edge's trials. */
#pragma once

#include "results/sweep.h"

#include <jansson.h>

/* A few bytes can claim any number of runs, and each takes memory. */
enum {
    RUN_LIMIT = 16000000
};

/* The distinct cells of a file, which its text refers to by position. One that is not understood
 * has the outcome OUTCOME_COUNT. */
typedef struct {
    Cell *list;
    size_t count;
} Kinds;

/* Adds the cell if it is new. */
size_t kinds_place(Kinds *kinds, Cell cell);

json_t *rows_to_json(const Sweep *sweep, Kinds *kinds);

/* Reads "NUMBER<separator>KIND", and moves past it. */
bool rows_read_pair(const Kinds *kinds, const char **text, char separator, Trial *pair,
                    Error *error);

/* Appends "REPEAT: COUNT*KIND ..." to the sweep's cells, and takes its runs off `runs_left`. */
bool rows_read(const Kinds *kinds, const char *text, Sweep *sweep, size_t *runs_left, Error *error);

json_t *series_to_json(const Part *part);

/* The quantity comes before the axes, which it limits. `series` is NULL for a part without one. */
bool series_read_quantity(json_t *series, Part *part, Error *error);
/* Adds their number to `total`, which counts those of the whole file. */
bool series_read_samples(json_t *series, Part *part, size_t *total, Error *error);
