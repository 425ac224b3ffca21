/* How large a block one kernel can launch with, and how near the next cliff is. */
#pragma once

#include "inspect/found.h"
#include "model/rules.h"

typedef struct {
    int64_t largest_block; /* 0 if none launches */
    Cause limiter;
    int64_t regs_to_cliff; /* this many more registers lower it; UNKNOWN if none do */
    int64_t after_cliff;
    Cell cell; /* predicted for the launch as it was given */
} Audit;

/* Also fills the kernel's part of the launch. */
Audit audit_kernel(const Model *model, const FoundKernel *kernel, Launch *launch);
