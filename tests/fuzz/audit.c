#include "audit/compare_wording.h"
#include "audit/saved.h"
#include "inspect/inspect.h"
#include "report/csv.h"
#include "tests/fuzz/fuzz.h"

static void write_all(Document document)
{
    document_write_text(fuzz_sink(), &document, &(AsciiStyle){0});
    document_write_json(fuzz_sink(), &document);
    document_write_junit(fuzz_sink(), &document);
    csv_write_rows(fuzz_sink(), &document.rows);
    document_release(&document);
}

void fuzz_audit(const char *path, bool for_models)
{
    Setup gpus[] = {setup_blank(), setup_blank()};
    gpus[0].device.capability = 90;
    gpus[1].device.capability = 75;
    InspectRequest request = {gpus, for_models ? COUNT_OF(gpus) : 0, FUZZ_NO_KERNEL};
    FoundKernels kernels;
    bool read =
        (saved_is_audit(path) ? saved_read : inspect_file)(path, &request, &kernels, &(Error){0});

    /* Every kernel is judged, whatever its name. */
    Audit audit = {{launch_smallest()}, request};
    TEXT_LIST_ADD(&audit.paths, text_copy(path));
    FOR_EACH (kernel, kernels.list, read ? kernels.count : 0)
        *ARRAY_PUSH(audit.rows, audit.row_count) =
            audit_kernel(kernel->gpu ? kernel->gpu : gpus, kernel, audit.question);
    for (AuditDetail detail = DETAIL_BRIEF; audit.rows && detail <= DETAIL_CASES; detail++)
        write_all(audit_document(&audit, detail));

    BuildComparison comparison = {.strict = true};
    compare_builds(&comparison, &audit, &audit);
    fuzz_require(comparison.change_count == 0, "a build does not differ from itself");
    write_all(compare_document(&comparison, &audit, &audit, DETAIL_CASES));
    compare_release(&comparison);
    audit.found = memory_zeroed(1, sizeof kernels);
    *audit.found = kernels;
    audit_release(&audit);
}
