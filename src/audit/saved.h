/* An audit's rows as JSON and CSV have them, and read back. */
#pragma once

#include "audit/audit.h"

json_t *saved_row(const AuditRow *row);

bool saved_is_audit(const char *path);
/* Judges its kernels again, by the flags that it was saved with and then by the audit's own. What
 * failed or could not be judged stays so, unless other flags could change that. */
bool saved_add_file(Audit *audit, const char *path, Error *error);
