#include "verify/attribute_checks.h"

#include "base/memory.h"
#include "model/documented.h"
#include "model/gpus.h"

/* An SM must hold at least what one block may have. */
static const struct {
    Limit limit, at_least;
    const char *title;
} per_sm[] = {
    {LIMIT_SM_THREADS, LIMIT_BLOCK_THREADS, "Threads per SM"},
    {LIMIT_SM_BLOCKS, LIMIT_NONE, "Blocks per SM"},
    {LIMIT_SM_REGS, LIMIT_BLOCK_REGS, "Registers per SM"},
    {LIMIT_SM_SHARED, LIMIT_OPTIN_SHARED, "Shared bytes per SM"},
    {LIMIT_SM_COUNT, LIMIT_NONE, "SMs"},
};

static LimitCheck check_attribute(const Setup *setup, Limit limit, const char *title)
{
    const Documented *documented = documented_find(setup->device.capability);
    LimitCheck check = limit_check_blank(phrase("attributes/%s", limit_names[limit]), title);
    check.reported = setup->predicted ? UNKNOWN : device_attribute(&setup->device, limit);
    check.documented = documented ? documented->limits.of[limit] : UNKNOWN;
    if (check.documented != UNKNOWN)
        check.source = documented_source(documented, limit);

    check.why = phrase(check.reported == UNKNOWN ? "not reported" : "reported, not measured");
    if (setup->device.nonsense.of[limit] != UNKNOWN && !setup->predicted) {
        check.verdict = VERDICT_ALLOWS_LESS;
        check.why = phrase("the driver reports a value that no GPU can have");
    } else if (check.reported != UNKNOWN && check.documented != UNKNOWN &&
               check.reported != check.documented) {
        check.verdict =
            check.reported < check.documented ? VERDICT_ALLOWS_LESS : VERDICT_ALLOWS_MORE;
    }
    return check;
}

/* The table of GPUs holds only hints, so this fails nothing. */
static void hint_at_lost_sms(LimitCheck *check, const Device *device)
{
    Gpu gpu;
    Error unknown = {0};
    if (check->verdict == VERDICT_NOT_TESTED && check->reported != UNKNOWN &&
        gpus_find(device->name, &gpu, &unknown) && gpu.sm_count > check->reported)
        check->why = phrase("a GPU of this name usually has %ld; demand that with --expect sms=%ld",
                            gpu.sm_count, gpu.sm_count);
}

void attribute_checks_add(const Setup *setup, LimitCheck **checks, size_t *count)
{
    const Device *device = &setup->device;
    Limits unlisted = device->nonsense;
    FOR_EACH (row, per_sm, COUNT_OF(per_sm)) {
        LimitCheck check = check_attribute(setup, row->limit, row->title);
        if (check.reported != UNKNOWN && row->at_least != LIMIT_NONE &&
            check.reported < device->reported.of[row->at_least]) {
            check.verdict = VERDICT_ALLOWS_LESS;
            check.why = phrase("the driver reports more than that for one block");
        }
        if (row->limit == LIMIT_SM_COUNT)
            hint_at_lost_sms(&check, device);
        *ARRAY_PUSH(*checks, *count) = check;
        unlisted.of[row->limit] = UNKNOWN;
    }
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (unlisted.of[limit] != UNKNOWN)
            *ARRAY_PUSH(*checks, *count) =
                check_attribute(setup, limit, phrase("The attribute %s", limit_names[limit]).text);
}
