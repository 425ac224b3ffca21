/* The limits that NVIDIA's tables and deviceQuery have made familiar. */
#pragma once

#include "verify/limit_checks.h"

/* Gives their checks their usual names, adds those that are missing, and puts them first. */
void familiar_limits_lead(const Setup *setup, LimitCheck **checks, size_t *count);
