#pragma once

#include "audit/audit.h"
#include "report/document.h"

typedef enum {
    DETAIL_BRIEF, /* only what fails or is near a cliff */
    DETAIL_ALL,
    DETAIL_CASES, /* for JUnit */
    DETAIL_ROWS,  /* for JSON and CSV */
} AuditDetail;

/* The audit must outlive it. */
Document audit_document(const Audit *audit, AuditDetail detail);

/* "9.0", "9.0 (H100)" or "-". The GPU may be NULL. */
Phrase audit_model_text(int64_t capability, const Setup *gpu);
Phrase audit_gpu_text(const AuditRow *row);
/* What could not be judged, and what was taken on trust, each once. */
void audit_add_caveats(const Audit *audit, bool all, Document *document);
