#pragma once

#include "report/document.h"

/* A header and then a row for each cell. Several sweeps make one table: it begins with the sweep's
 * name, and has a column for every axis, empty where a sweep lacks it. */
void csv_write(FILE *out, const Results *results);
