#pragma once

#include "base/table.h"
#include "plots/picture.h"

typedef struct {
    size_t end; /* one past the last cell that works; 0 if none does */
    Cell next;  /* the cell there, unless the row works to its end */
    bool has_holes;
} RowEdge;

RowEdge row_edge_of(const Picture *picture, size_t row);

/* Where each row of a plane stops working, from its cells and so unblurred by bins. Neighbouring
 * rows that agree share a line. The first row of the table is its heading. */
Table row_edges_table(const Picture *picture);
