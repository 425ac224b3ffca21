#pragma once

#include "audit/launches.h"
#include "audit/wording.h"

/* The audit must outlive it. */
Document launches_document(const LaunchAudit *audit, AuditDetail detail);

/* What the record itself lacks. Empty if nothing. */
Phrase launches_gap_in(const LaunchRecord *record);
