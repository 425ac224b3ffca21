/* Files of waivers. */
#include "diff/waivers.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Waivers waivers;
    Error error = {0};
    Change change = {CHANGE_ERROR,
                     {"errors/block"},
                     state_of_cell(cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, 9)),
                     state_of_cell(cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, 1))};
    if (waivers_load(fuzz_file(data, size), &waivers, &error))
        waivers_apply(&waivers, &(Diff){.changes = &change, .change_count = 1});
    fuzz_require(!change.waived || waivers.count > 0, "only a waiver waives");
    waivers_release(&waivers);
    return 0;
}
