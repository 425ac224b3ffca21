#include "verify/sm_checks.h"

#include "base/memory.h"
#include "model/documented.h"
#include "model/gpus.h"
#include "verify/infer.h"

typedef struct {
    Limit limit;
    Limit at_least; /* an SM must hold what one block may have */
    const char *title, *method;
    bool can_be_shared; /* among the clients of MPS */
} Row;

static const Row rows[] = {
    {LIMIT_BLOCK_THREADS, LIMIT_NONE, "Threads per block", "from the largest blocks"},
    {LIMIT_WARP_SIZE, LIMIT_NONE, "Warp size", "inferred from resident blocks"},
    {LIMIT_BLOCK_REGS, LIMIT_NONE, "Registers per block", "inferred from the register sweep"},
    {LIMIT_SM_REGS, LIMIT_BLOCK_REGS, "Registers per SM", "inferred from resident blocks", true},
    {LIMIT_SM_SHARED, LIMIT_OPTIN_SHARED, "Shared memory per SM", "inferred from resident blocks",
     true},
    {LIMIT_SM_THREADS, LIMIT_BLOCK_THREADS, "Threads per SM", "inferred from resident blocks",
     true},
    {LIMIT_SM_BLOCKS, LIMIT_NONE, "Blocks per SM", "inferred from resident blocks", true},
    {LIMIT_SM_COUNT, LIMIT_NONE, "SMs", "counted", true},
};

static void fail(LimitCheck *check, const char *why)
{
    check->agreement = AGREEMENT_ALLOWS_LESS;
    check->why = phrase("%s", why);
}

static LimitCheck check_attribute(const Setup *setup, Limit limit, const char *title)
{
    const Documented *documented = documented_find(setup->device.capability);
    LimitCheck check = limit_check_blank(phrase("attributes/%s", limit_names[limit]), title);
    check.reported = setup->predicted ? UNKNOWN : device_attribute(&setup->device, limit);
    check.documented = documented ? documented->limits.of[limit] : UNKNOWN;
    if (check.documented != UNKNOWN)
        check.source = documented_source(documented, limit);
    check.why = phrase(setup->predicted ? "predicted, not measured" : "not part of this run");
    if (check.reported != UNKNOWN && check.reported < check.documented)
        fail(&check, "the driver reports less than is documented");
    if (check.reported != UNKNOWN && setup->device.invalid.of[limit] != UNKNOWN)
        fail(&check, "the driver reports a value that no GPU can have");
    return check;
}

/* The table of GPUs holds only hints, so this fails nothing. */
static void hint_at_lost_sms(LimitCheck *check, const Device *device)
{
    Gpu gpu;
    Error unknown = {0};
    if (check->agreement != AGREEMENT_ALLOWS_LESS && check->reported != UNKNOWN &&
        gpus_find(device->name, &gpu, &unknown) && gpu.sm_count > check->reported)
        check->why =
            phrase("a GPU of this name usually has %ld; require that with --expect sms=%ld",
                   gpu.sm_count, gpu.sm_count);
}

/* `fitting` is above `measured` if that is only a lower bound. */
static LimitCheck check_row(const Row *row, const Setup *setup, int64_t measured, int64_t fitting)
{
    const Device *device = &setup->device;
    LimitCheck check = check_attribute(setup, row->limit, row->title);

    check.measured = measured;
    if (check.reported != UNKNOWN && row->at_least != LIMIT_NONE &&
        check.reported < device->reported.of[row->at_least])
        fail(&check, "the driver reports more than that for one block");
    if (measured != UNKNOWN && check.agreement == AGREEMENT_NOT_TESTED &&
        (check.documented != UNKNOWN || check.reported != UNKNOWN)) {
        check.agreement =
            agreement_of(number_max(measured, fitting), check.documented, check.reported);
        check.why = phrase("%s%s", fitting > measured ? "at least; " : "", row->method);
        if (row->can_be_shared)
            limit_check_allow_share(&check, device);
        /* These rest on a guess at its rounding. A real lack also shows in the edges and the
         * counts. */
        check.is_excused |= check.agreement == AGREEMENT_ALLOWS_LESS &&
                            check.documented == UNKNOWN &&
                            (row->limit == LIMIT_BLOCK_REGS || row->limit == LIMIT_SM_REGS);
    }
    if (row->limit == LIMIT_SM_COUNT)
        hint_at_lost_sms(&check, device);
    return check;
}

/* These get a row only if they are amiss. */
static void add_if_failing(LimitCheck check, LimitCheck **checks, size_t *count)
{
    if (check.agreement == AGREEMENT_ALLOWS_LESS)
        *ARRAY_PUSH(*checks, *count) = check;
}

static void add_other_attributes(const Setup *setup, Limits unlisted, LimitCheck **checks,
                                 size_t *count)
{
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (unlisted.of[limit] != UNKNOWN)
            add_if_failing(
                check_attribute(setup, limit, phrase("The attribute %s", limit_names[limit]).text),
                checks, count);
    if (!device_is_shared(&setup->device)) {
        add_if_failing(check_attribute(setup, LIMIT_CLUSTER, "Thread block clusters"), checks,
                       count);
        add_if_failing(check_attribute(setup, LIMIT_COOPERATIVE, "Cooperative launch"), checks,
                       count);
    }
    LimitCheck memory = limit_check_blank(phrase("attributes/total_memory_bytes"), "Memory");
    memory.reported = setup->device.total_memory_bytes;
    if (memory.reported != UNKNOWN && memory.reported < MIB)
        fail(&memory, "the driver reports a value that no GPU can have");
    add_if_failing(memory, checks, count);
}

void sm_checks_add(const Results *results, LimitCheck **checks, size_t *count)
{
    Limits measured = infer_measured(results);
    Limits fitting = infer_limits(results);
    Limits unlisted = results->setup.device.invalid;
    FOR_EACH (row, rows, COUNT_OF(rows)) {
        *ARRAY_PUSH(*checks, *count) =
            check_row(row, &results->setup, measured.of[row->limit], fitting.of[row->limit]);
        unlisted.of[row->limit] = UNKNOWN;
    }
    add_other_attributes(&results->setup, unlisted, checks, count);
}
