/* How large a block one kernel can launch with, and how near the next cliff is. */
#pragma once

#include "inspect/found.h"
#include "model/rules.h"
#include "report/conclusion.h"

/* One kernel on one GPU. Its figures are UNKNOWN if there is no code of it for that GPU. */
typedef struct {
    char *file, *name, *symbol;
    char target[16]; /* of the code that was judged, if known */
    int64_t capability;
    KernelNeeds needs;
    int64_t largest_block; /* 0 if none launches */
    Cause limiter;
    int64_t regs_to_cliff; /* this many more registers lower it; UNKNOWN if none do */
    int64_t after_cliff;
    Cell cell; /* predicted for the launch as it was given */
    const char *caveat;
} AuditRow;

/* Leaves the names empty. */
AuditRow audit_kernel(const Model *model, const FoundKernel *kernel, Launch launch);
Conclusion audit_row_conclusion(const AuditRow *row);
