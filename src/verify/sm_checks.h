/* The limits that no edge shows: those inferred from planes, and what is only reported. */
#pragma once

#include "verify/limit_checks.h"

void sm_checks_add(const Results *results, LimitCheck **checks, size_t *count);
