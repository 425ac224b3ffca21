#include "audit/audit.h"

#include "audit/saved.h"
#include "base/memory.h"
#include "inspect/inspect.h"
#include "inspect/symbols.h"

#include <string.h>

enum {
    ROWS_PER_PROGRESS = 1024
};

static int by_file_and_gpu(const void *a, const void *b)
{
    const FoundKernel *first = ((const AuditRow *)a)->kernel;
    const FoundKernel *second = ((const AuditRow *)b)->kernel;
    if (first->file != second->file)
        return strcmp(first->file, second->file);
    if (first->gpu != second->gpu)
        return (uintptr_t)first->gpu < (uintptr_t)second->gpu ? -1 : 1;
    return (first > second) - (first < second);
}

static bool add_rows(Audit *audit, const FoundKernels *kernels, Error *error)
{
    const InspectRequest *request = &audit->request;
    Setup own = setup_blank();
    own.device.reported.of[LIMIT_SM_COUNT] = audit->sms;
    size_t first = audit->row_count;
    bool is_wanted = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const FoundKernel *kernel = &kernels->list[i];
        own.device.capability = kernel->target.capability;
        if (!kernel->gpu && own.device.capability == UNKNOWN && !kernel->unjudged_reason)
            return FAIL_INPUT(error, "%s names no target; give --model", kernel->file);
        /* What could not be read may hold the wanted kernel. */
        if (i == 0 || kernel->name != kernel[-1].name)
            is_wanted = symbols_likeness(kernel->name, request->name_part) ||
                        (kernel->unjudged_reason && text_equal(kernel->name, UNNAMED));
        if (is_wanted)
            *ARRAY_PUSH(audit->rows, audit->row_count) =
                audit_kernel(kernel->gpu ? kernel->gpu : &own, kernel, audit->question);
        if (request->progress && i % ROWS_PER_PROGRESS == 0)
            request->progress("judging", i, kernels->count);
    }
    if (audit->row_count > first)
        qsort(audit->rows + first, audit->row_count - first, sizeof *audit->rows, by_file_and_gpu);
    return true;
}

bool audit_add_file(Audit *audit, const char *path, Error *error)
{
    size_t count = audit->paths.count;
    FoundKernels *kernels = ARRAY_PUSH(audit->found, count);
    TEXT_LIST_ADD(&audit->paths, text_copy(path));
    bool read = saved_is_audit(path) ? saved_read(path, audit, kernels, error)
                                     : inspect_file(path, &audit->request, kernels, error);
    return read && add_rows(audit, kernels, error);
}

void audit_release(Audit *audit)
{
    FOR_EACH (row, audit->rows, audit->row_count)
        audit_row_release(row);
    FOR_EACH (kernels, audit->found, audit->paths.count)
        found_release(kernels);
    text_list_release(&audit->paths);
    free(audit->found);
    free(audit->rows);
}
