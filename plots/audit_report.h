/* An audit's rows, in every format. */
#pragma once

#include "inspect/found.h"
#include "model/model.h"
#include "plots/document.h"

/* Starts zeroed but for the launch. */
typedef struct {
    const Launch *launch;
    json_t *rows;
} AuditReport;

/* Judges one kernel by one model. `runs` is false if the file has no code of it for that model. */
void audit_report_add(AuditReport *report, const char *path, const FoundKernel *kernel,
                      const Setup *setup, bool runs);

/* Takes the rows over. */
Document audit_report_document(AuditReport *report);

void audit_report_write_csv(FILE *out, const Document *document);
