/* A long row of cells, held as runs of equal ones. */
#pragma once

#include "launch/cell.h"

typedef struct {
    uint32_t end; /* one past the run's last cell */
    Cell cell;
} Run;

typedef struct {
    Run *runs;
    size_t run_count;
} Cells;

size_t cells_count(const Cells *cells);
void cells_append(Cells *cells, Cell cell, size_t repeat);

/* The run that holds the cell at `index`, which must exist. */
const Run *cells_find(const Cells *cells, size_t index);
Cell cells_at(const Cells *cells, size_t index);

size_t cells_run_start(const Cells *cells, const Run *run);
void cells_release(Cells *cells);
