#include "audit/audit.h"

#include "inspect/inspect.h"
#include "inspect/symbols.h"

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

FoundKernels *audit_list_file(Audit *audit, const char *path)
{
    size_t count = audit->paths.count;
    TEXT_LIST_ADD(&audit->paths, text_copy(path));
    return ARRAY_PUSH(audit->found, count);
}

AuditRow *audit_add_row(Audit *audit, const FoundKernel *kernel, int64_t capability,
                        Question question)
{
    /* What could not be read may hold the wanted kernel. */
    if (!symbols_likeness(kernel->name, audit->request.name_part) && !kernel_is_unread_file(kernel))
        return NULL;
    audit->own_gpu.device.capability = capability;
    AuditRow *row = ARRAY_PUSH(audit->rows, audit->row_count);
    *row = audit_kernel(kernel->gpu ? kernel->gpu : &audit->own_gpu, kernel, question);
    return row;
}

bool audit_add_file(Audit *audit, const char *path, Error *error)
{
    FoundKernels *kernels = audit_list_file(audit, path);
    if (!inspect_file(path, &audit->request, kernels, error))
        return false;
    size_t first = audit->row_count;
    for (size_t i = 0; i < kernels->count; i++) {
        const FoundKernel *kernel = &kernels->list[i];
        if (!kernel->gpu && kernel->target.capability == UNKNOWN && !kernel->unjudged_reason)
            return FAIL_INPUT(error, "%s names no target; give --model", kernel->file);
        audit_add_row(audit, kernel, kernel->target.capability, audit->question);
        if (audit->request.progress && i % ROWS_PER_PROGRESS == 0)
            audit->request.progress("judging", i, kernels->count);
    }
    if (audit->row_count > first)
        qsort(audit->rows + first, audit->row_count - first, sizeof *audit->rows, by_file_and_gpu);
    return true;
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
