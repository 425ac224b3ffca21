/* Cubins, fatbins, objects, archives, wheels and saved audits. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    fuzz_audit(path, false);
    fuzz_audit(path, true);
    return 0;
}
