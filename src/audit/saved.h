/* An audit's rows as JSON and CSV have them, and read back. */
#pragma once

#include "audit/judge_kernel.h"
#include "inspect/request.h"

json_t *saved_row(const AuditRow *row);

bool saved_is_audit(const char *path);
/* Gives the kernels, to be judged again. Release them either way. */
bool saved_read(const char *path, const InspectRequest *request, FoundKernels *kernels,
                Error *error);
