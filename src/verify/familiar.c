#include "verify/familiar.h"

#include "base/memory.h"
#include "model/documented.h"

typedef struct {
    const char *word, *id, *title; /* a check of an attribute has its title already */
} Familiar;

static const Familiar limits[] = {
    {"max_threads_per_block", "attributes/max_threads_per_block"},
    {"max_block_x", "block/x", "Block x"},
    {"max_block_y", "block/y", "Block y"},
    {"max_block_z", "block/z", "Block z"},
    {"max_grid_x", "grid/x", "Grid x"},
    {"max_grid_y", "grid/y", "Grid y"},
    {"max_grid_z", "grid/z", "Grid z"},
    {"warp_size", "attributes/warp_size"},
    {"regs_per_thread", "registers/per-thread", "Registers per thread"},
    {"regs_per_block", "attributes/regs_per_block"},
    {"regs_per_sm", "attributes/regs_per_sm"},
    {"smem_per_block_default", "shared/dynamic", "Shared memory per block"},
    {"smem_per_block_optin", "shared/opted-in", "Shared memory per block, opted in"},
    {"smem_per_sm", "attributes/smem_per_sm"},
    {"max_threads_per_sm", "attributes/max_threads_per_sm"},
    {"max_blocks_per_sm", "attributes/max_blocks_per_sm"},
    {"sm_count", "attributes/sm_count"},
    {"local_per_thread", "local/allowed", "Local memory per thread"},
    {"constant_bytes", "declarations/constant", "Constant memory"},
    {"param_bytes", "params/bytes", "Parameter bytes"},
    {"barriers_per_block", "declarations/barriers", "Named barriers per block"},
    {"cluster_size", "cluster/portable", "Cluster size"},
    {"resident_grids", "concurrency/grids", "Resident grids"},
};

/* No kernel can be built with more, so the search ends at the limit and no rule marks it. */
static void settle_regs_per_thread(LimitCheck *check, const Setup *setup)
{
    const Documented *documented = documented_find(setup->device.capability);
    if (!documented)
        return;
    check->documented = documented->limits.of[LIMIT_THREAD_REGS];
    check->source = documented_source(documented, LIMIT_THREAD_REGS);
    if (check->measured == UNKNOWN)
        return;
    check->agreement = agreement_of(check->measured, check->documented, UNKNOWN);
    check->why =
        phrase("%s", check->agreement == AGREEMENT_MATCHES ? "the compiler allows no more" : "");
}

void familiar_limits_lead(const Setup *setup, LimitCheck **checks, size_t *count)
{
    AUTO_FREE LimitCheck *all = *checks;
    size_t all_count = *count;
    *checks = NULL;
    *count = 0;
    FOR_EACH (familiar, limits, COUNT_OF(limits)) {
        LimitCheck *lead = ARRAY_PUSH(*checks, *count);
        *lead = limit_check_blank(phrase("%s", familiar->id), "");
        lead->why = phrase(setup->predicted ? "predicted, not measured"
                                            : "its probe does not apply to this GPU");
        FOR_EACH (check, all, all_count) {
            if (text_equal(check->id.text, familiar->id)) {
                *lead = *check;
                check->word = familiar->word;
            }
        }
        lead->word = familiar->word;
        if (familiar->title)
            lead->title = phrase("%s", familiar->title);
        if (text_equal(familiar->word, "regs_per_thread"))
            settle_regs_per_thread(lead, setup);
    }
    FOR_EACH (check, all, all_count)
        if (!check->word)
            *ARRAY_PUSH(*checks, *count) = *check;
}
