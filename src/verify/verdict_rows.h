/* A verification as the rows of one table, for CSV. */
#pragma once

#include "report/document.h"
#include "verify/verify.h"

/* These add to a JSON array: a row for each limit and finding, and one for the device's result. */
void verdict_rows_add_device(json_t *rows, const Verification *verification, const Setup *setup);
/* A row for each of the document's test cases so far, which must be of no one device. */
void verdict_rows_add_cases(json_t *rows, const Document *document);

void verdict_rows_add_result(json_t *rows, Verdict conclusion);

Rows verdict_rows_of(const json_t *rows);
