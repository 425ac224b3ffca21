/* Build logs, and the audit of their kernels. */
#include "audit/wording.h"
#include "inspect/build_log.h"
#include "report/csv.h"
#include "report/document.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <unistd.h>

static void audit(const FoundKernels *kernels)
{
    Audit all = {{launch_smallest()}};
    Setup setup = setup_blank();
    for (size_t i = 0; i < kernels->count; i++) {
        setup.device.capability = number_or(kernels->list[i].capability, 90);
        audit_add_kernel(&all, "log", &kernels->list[i], &setup, true);
    }
    Document document = audit_document(&all);
    fuzz_require(json_array_size(document.rows) == kernels->count, "each kernel has its row");
    audit_release(&all);
    document_write_junit(fuzz_sink(), &document);
    csv_write_objects(fuzz_sink(), document.rows);
    document_release(&document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FoundKernels kernels = {0};
    Error error = {0};
    int empty = open("/dev/null", O_RDONLY);
    bool read = build_log_read(empty, (Bytes){(char *)data, size}, &kernels, &error);
    close(empty);
    if (found_settle(&kernels, &error) && read)
        audit(&kernels);
    found_release(&kernels);
    return 0;
}
