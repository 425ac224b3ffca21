#include "audit/audit.h"

#include "base/escape.h"
#include "base/memory.h"
#include "inspect/inspect.h"
#include "inspect/symbols.h"

void audit_add_kernel(Audit *audit, const char *path, const FoundKernel *kernel, const Setup *setup,
                      bool runs)
{
    Model model = model_for_setup(setup);
    AuditRow row = {.capability = model.capability,
                    launch_smallest().kernel,
                    UNKNOWN,
                    CAUSE_NONE,
                    UNKNOWN,
                    UNKNOWN};
    if (runs)
        row = audit_kernel(&model, kernel, audit->question);
    else
        row.caveat = text_copy("no compiled code of it for this GPU; PTX is not audited");
    row.file = escape_copy(path);
    row.name = symbols_demangle(kernel->name);
    row.symbol = text_copy(kernel->name);
    *ARRAY_PUSH(audit->rows, audit->row_count) = row;
}

static bool audit_own_targets(Audit *audit, const char *path, Error *error)
{
    FoundKernels kernels;
    bool audited = inspect_file(path, UNKNOWN, &kernels, error);
    Setup setup = setup_blank();
    setup.device.reported.of[LIMIT_SM_COUNT] = audit->sms;
    for (size_t i = 0; audited && i < kernels.count; i++) {
        setup.device.capability = kernels.list[i].capability;
        audited = setup.device.capability != UNKNOWN ||
                  FAIL_INPUT(error, "%s names no target; give --model", path);
        if (audited && inspect_has_part(&kernels.list[i], audit->name_part))
            audit_add_kernel(audit, path, &kernels.list[i], &setup, true);
    }
    found_release(&kernels);
    return audited;
}

static void add_for_model(Audit *audit, const char *path, const FoundKernels *kernels,
                          const Setup *setup)
{
    bool has_code = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const FoundKernel *kernel = &kernels->list[i];
        if (!inspect_has_part(kernel, audit->name_part))
            continue;
        bool runs = inspect_runs_on(kernels, kernel, setup->device.capability);
        bool last_of_name = i + 1 == kernels->count || !text_equal(kernel[1].name, kernel->name);
        if (runs || (last_of_name && !has_code))
            audit_add_kernel(audit, path, kernel, setup, runs);
        has_code = !last_of_name && (has_code || runs);
    }
}

bool audit_add_file(Audit *audit, const char *path, Error *error)
{
    if (audit->model_count == 0)
        return audit_own_targets(audit, path, error);
    FoundKernels kernels = {0};
    bool audited = true;
    FOR_EACH (setup, audit->models, audit->model_count) {
        /* PTX is compiled anew for each model; anything else is read once, as it may be a pipe. */
        if (audited && (setup == audit->models || kernels.from_ptx)) {
            found_release(&kernels);
            audited = inspect_file(path, setup->device.capability, &kernels, error);
        }
        if (audited)
            add_for_model(audit, path, &kernels, setup);
    }
    found_release(&kernels);
    return audited;
}

void audit_release(Audit *audit)
{
    FOR_EACH (row, audit->rows, audit->row_count)
        audit_row_release(row);
    free(audit->rows);
}
