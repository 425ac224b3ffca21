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
} CellRuns;

size_t cell_runs_count(const CellRuns *cells);
void cell_runs_append(CellRuns *cells, Cell cell, size_t repeat);

/* The run that holds the cell at `index`, which must exist. */
const Run *cell_runs_find(const CellRuns *cells, size_t index);
Cell cell_runs_at(const CellRuns *cells, size_t index);

void cell_runs_release(CellRuns *cells);
