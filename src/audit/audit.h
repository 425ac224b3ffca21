/* Every kernel of a build, judged for its own targets or for chosen GPUs. */
#pragma once

#include "audit/judge_kernel.h"
#include "inspect/request.h"

/* Starts zeroed but for the first four. */
typedef struct {
    Question question;
    InspectRequest request;
    Setup own_gpu;    /* stands for each kernel's own target, with the SMs of --sms */
    bool is_compared; /* with another build, so both are asked just that question */

    TextList paths;
    FoundKernels *found; /* one for each path */
    AuditRow *rows;
    size_t row_count;
} Audit;

/* Whatever inspect_file() reads. */
bool audit_add_file(Audit *audit, const char *path, Error *error);

/* For another reader: lists a file, whose kernels it then puts there, and judges one of them. The
 * capability is for a kernel that was looked up for no GPU. The row is NULL if --kernel leaves it
 * out.
 */
FoundKernels *audit_list_file(Audit *audit, const char *path);
AuditRow *audit_add_row(Audit *audit, const FoundKernel *kernel, int64_t capability,
                        Question question);

void audit_release(Audit *audit);
