#pragma once

#include "audit/compare.h"
#include "audit/wording.h"

/* The comparison and both audits must outlive it. */
Document compare_document(const BuildComparison *comparison, const Audit *before,
                          const Audit *after, AuditDetail detail);
