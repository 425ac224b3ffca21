/* Files of waivers. */
#include "diff/wording.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Checks checks = {0};
    if (checks_load_waivers(&checks, fuzz_file(data, size), diff_add_kinds, &(Error){0})) {
        checks_add(&checks, (Check){"error", "errors/block", "", .verdict = VERDICT_FAIL,
                                    .from_word = "launch:9", .to_word = "launch:1"});
        fuzz_require(checks_verdict(&checks, NULL) == VERDICT_FAIL || checks.waivers.count > 0,
                     "only a waiver waives");
    }
    checks_release(&checks);
    return 0;
}
