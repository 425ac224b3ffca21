#pragma once

#include "base/table.h"
#include "plots/picture.h"

/* Where each row of a plane stops working, from its cells and so unblurred by bins. Neighbouring
 * rows that agree share a line. The first row of the table is its heading. */
Table row_edges_table(const Picture *picture);
