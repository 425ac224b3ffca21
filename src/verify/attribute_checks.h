/* What the driver reports, checked without a launch: against the documents, and against sense. */
#pragma once

#include "verify/limit_checks.h"

void attribute_checks_add(const Setup *setup, LimitCheck **checks, size_t *count);
