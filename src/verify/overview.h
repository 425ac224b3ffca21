/* A GPU's standard limits, on one screen. */
#pragma once

#include "report/document.h"
#include "verify/verify.h"

Overview overview_of_verification(const Verification *verification, const Setup *setup);

/* Only the limits that the run has, and no verdict. */
Overview overview_of_run(const Results *results);
