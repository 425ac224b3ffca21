/* A verification's limits, as tables. */
#pragma once

#include "report/document.h"
#include "verify/verify.h"

Table limits_table(const Verification *verification);
Table extents_table(const Verification *verification);

/* Adds a section on what a PASS does not speak for, and returns the same as a list. */
json_t *limits_add_not_covered(Document *document, const Verification *verification);
