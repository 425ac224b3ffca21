/* Where each row of a numeric plane changes its value, from its cells and so unblurred by bins or
 * by a scale. Neighbouring rows that agree share a line. The first row of the table is its heading.
 */
#pragma once

#include "base/table.h"
#include "plots/picture.h"

Table value_steps_table(const Picture *picture, size_t width);
