#pragma once

#include "results/results.h"

#include <jansson.h>

/* A header and then a row for each cell. Several sweeps make one table: it begins with the sweep's
 * name, and has a column for every axis, empty where a sweep lacks it. */
void csv_write(FILE *out, const Results *results);

/* A list of flat objects with the same keys, which become the header. A value may be a list of
 * shmoo's own words. */
void csv_write_objects(FILE *out, json_t *rows);
