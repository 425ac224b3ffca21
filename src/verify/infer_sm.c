#include "verify/infer_sm.h"

#include "base/memory.h"
#include "results/sweep.h"

enum {
    MOST_RESERVED_BYTES = 8 * KIB
};

static const Sweep *counted_plane(const Results *results, char *name)
{
    const Sweep *sweep = results_find(results, PART_SWEEP, &(Label){"residency", name});
    return sweep && sweep->quantity && text_equal(sweep->quantity->unit, "blocks") ? sweep : NULL;
}

/* On the fullest SM, as a weak one is a finding of its own. UNKNOWN if it has no value. */
static int64_t blocks_at(const Sweep *sweep, size_t index)
{
    Sample sample = part_sample(sweep, index);
    return isnan(sample.value) ? UNKNOWN : (int64_t)(sample.value + fmax(sample.spread, 0));
}

/* Residency falls only where a block needs one more warp. */
static int64_t warp_size_of(const Sweep *by_threads)
{
    int64_t divisor = 0;
    for (size_t i = 1; by_threads && i < sweep_size(by_threads); i++) {
        if (blocks_at(by_threads, i) == UNKNOWN ||
            blocks_at(by_threads, i) >= blocks_at(by_threads, i - 1))
            continue;
        for (int64_t other = sweep_launch(by_threads, i - 1).block.x; other > 0;) {
            int64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return divisor ? divisor : UNKNOWN;
}

/* Some cell fills each resource to the brim. */
static void take_largest_uses(const Sweep *by_regs, int64_t reg_unit, int64_t *limit)
{
    for (size_t i = 0; by_regs && i < sweep_size(by_regs); i++) {
        Launch launch = sweep_launch(by_regs, i);
        int64_t blocks = blocks_at(by_regs, i);
        if (blocks <= 0)
            continue;
        int64_t warps = number_multiply(blocks, number_divide_up(launch.block.x, WARP_THREADS));
        int64_t per_warp = number_round_up(
            number_multiply(number_max(launch.kernel.regs, 0), WARP_THREADS), reg_unit);
        limit[LIMIT_SM_BLOCKS] = number_max(limit[LIMIT_SM_BLOCKS], blocks);
        limit[LIMIT_SM_THREADS] =
            number_max(limit[LIMIT_SM_THREADS], number_multiply(warps, WARP_THREADS));
        limit[LIMIT_SM_REGS] = number_max(limit[LIMIT_SM_REGS], number_multiply(warps, per_warp));
    }
}

/* The least size that holds every count and no block more, if each block also takes `reserved`. */
static int64_t shared_size_with(const Sweep *by_bytes, int64_t reserved)
{
    int64_t least = UNKNOWN;
    int64_t too_large = INT64_MAX;
    for (size_t i = 0; i < sweep_size(by_bytes); i++) {
        int64_t blocks = blocks_at(by_bytes, i);
        int64_t bytes = number_add(sweep_launch(by_bytes, i).dynamic_shared_bytes, reserved);
        if (blocks == UNKNOWN)
            return UNKNOWN;
        least = number_max(least, number_multiply(blocks, bytes));
        if (blocks < blocks_at(by_bytes, 0))
            too_large = number_min(too_large, number_multiply(blocks + 1, bytes));
    }
    return least < too_large && too_large < INT64_MAX ? least : UNKNOWN;
}

void infer_sm_limits(const Results *results, int64_t reg_unit, Limits *limits)
{
    int64_t *limit = limits->of;
    const Observation *sms = results_find(results, PART_OBSERVATION, &(Label){"residency", "sms"});
    if (sms && !isnan(part_sample(sms, 0).value))
        limit[LIMIT_SM_COUNT] = (int64_t)part_sample(sms, 0).value;
    limit[LIMIT_WARP_SIZE] = warp_size_of(counted_plane(results, "threads"));
    take_largest_uses(counted_plane(results, "regs"), reg_unit, limit);
    const Sweep *by_bytes = counted_plane(results, "bytes");
    for (int64_t reserved = 0;
         by_bytes && limit[LIMIT_SM_SHARED] == UNKNOWN && reserved <= MOST_RESERVED_BYTES;
         reserved += KIB)
        limit[LIMIT_SM_SHARED] = shared_size_with(by_bytes, reserved);
}
