/* Where the rows of a plane change, from its cells and so unblurred by bins or by a scale. */
#pragma once

#include "base/table.h"
#include "plots/picture.h"

typedef struct {
    size_t end; /* one past the last cell that works; 0 if none does */
    Cell next;  /* the cell there, unless the row works to its end */
    bool has_holes;
} RowEdge;

RowEdge row_edge_of(const Picture *picture, size_t row);

/* Tables of where each row stops working, and of where its value changes. Neighbouring rows that
 * agree share a line. The first row of a table is its heading. */
Table row_edges_table(const Picture *picture);
Table value_steps_table(const Picture *picture, size_t width);
