/* Every kernel of a build, judged for its own targets or for chosen GPUs. */
#pragma once

#include "audit/judge_kernel.h"

/* Starts zeroed but for the first five. */
typedef struct {
    Question question;
    const char *name_part; /* NULL for every kernel */
    const Setup *models;
    size_t model_count;
    int64_t sms; /* for a kernel's own target; may be UNKNOWN */
    AuditRow *rows;
    size_t row_count;
} Audit;

bool audit_add_file(Audit *audit, const char *path, Error *error);
/* `runs` is false if the file has no code of the kernel for that GPU. */
void audit_add_kernel(Audit *audit, const char *path, const FoundKernel *kernel, const Setup *setup,
                      bool runs);
void audit_release(Audit *audit);
