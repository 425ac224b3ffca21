/* An audit's rows as JSON and CSV have them, and read back. */
#pragma once

#include "audit/audit.h"

json_t *saved_row(const AuditRow *row);

bool saved_is_audit(const char *path);
/* Gives the kernels, to be judged again for that audit. What failed or could not be judged stays
 * so, unless the audit asks about another launch. Release them either way. */
bool saved_read(const char *path, const Audit *audit, FoundKernels *kernels, Error *error);
