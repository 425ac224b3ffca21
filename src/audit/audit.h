/* Every kernel of a build, judged for its own targets or for chosen GPUs. */
#pragma once

#include "audit/judge_kernel.h"
#include "inspect/request.h"

/* Starts zeroed but for the first four. */
typedef struct {
    Question question;
    InspectRequest request;
    int64_t sms; /* for a kernel's own target; may be UNKNOWN */
    bool is_baseline;

    TextList paths;
    FoundKernels *found; /* one for each path */
    AuditRow *rows;
    size_t row_count;
} Audit;

/* Whatever inspect_file() reads, or the JSON of an earlier audit. */
bool audit_add_file(Audit *audit, const char *path, Error *error);
void audit_release(Audit *audit);
