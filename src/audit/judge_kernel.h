/* How large a block one kernel can launch with, and how near the next cliff is. */
#pragma once

#include "base/verdict.h"
#include "inspect/question.h"
#include "model/rules.h"
#include "model/unchecked.h"

/* One kernel on one GPU. Its figures are UNKNOWN if there is no code of it for that GPU. */
typedef struct {
    const FoundKernel *kernel;
    int64_t capability; /* UNKNOWN for a file that could not be read */
    KernelNeeds needs;
    int64_t largest_block; /* 0 if none launches */
    Cause limiter;
    int64_t regs_to_cliff; /* this many more registers lower it; UNKNOWN if none do */
    int64_t after_cliff;
    int64_t occupancy_percent; /* with the given or declared block, else with the best one */
    Cell cell;    /* predicted for the launch as it was given; skipped if it cannot be judged */
    char *launch; /* the flags that it was judged by */
    char *reason; /* why it fails, or NULL */
    char *caveat; /* or NULL */
    Unchecked unchecked;
} AuditRow;

/* With no flags given, it asks whether the kernel can launch at all. */
AuditRow audit_kernel(const Setup *gpu, const FoundKernel *kernel, Question question);
void audit_row_release(AuditRow *row);
Verdict audit_row_verdict(const AuditRow *row);

static inline bool kernel_is_unread_file(const FoundKernel *kernel)
{
    return kernel->unjudged_reason && text_equal(kernel->name, UNNAMED);
}
