/* Build logs, and the audit of their kernels. */
#include "inspect/build_log.h"
#include "plots/audit_report.h"
#include "plots/junit.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <unistd.h>

static void audit(const FoundKernels *kernels)
{
    Launch launch = launch_smallest();
    AuditReport report = {&launch};
    Setup setup = setup_blank();
    for (size_t i = 0; i < kernels->count; i++) {
        setup.device.capability = number_or(kernels->list[i].capability, 90);
        audit_report_add(&report, "log", &kernels->list[i], &setup, true);
    }
    fuzz_require(json_array_size(report.rows) == kernels->count, "each kernel has its row");
    Document document = audit_report_document(&report);
    junit_write(fuzz_sink(), &document);
    audit_report_write_csv(fuzz_sink(), &document);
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
