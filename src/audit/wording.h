/* An audit as checks, and in words. */
#pragma once

#include "audit/audit.h"
#include "report/document.h"

#define KERNEL_KIND "kernel"

/* The audit must outlive the document. A brief one lists only what fails or is near a cliff. */
void audit_describe(const Audit *audit, Document *document);

/* The check of one kernel on one GPU. Its texts last until `texts` is released. */
Check audit_check_of(const Audit *audit, const AuditRow *row, Checks *checks, TextList *texts);

/* A check for each file, which only a kernel that was read from it closes. */
void audit_check_files(const Audit *audit, Checks *checks);

/* NULL for a file that could not be read, which has no GPU. */
const ListedGpu *audit_model_of(const AuditRow *row, Checks *checks);

/* What was taken on trust, each once. */
void audit_add_caveats(const Audit *audit, Document *document);
