#include "launch/limits.h"

#include "base/number.h"

const char *const limit_names[LIMIT_COUNT] = {
    [LIMIT_BLOCK_THREADS] = "max_threads_per_block",
    [LIMIT_BLOCK_X] = "max_block_x",
    [LIMIT_BLOCK_Y] = "max_block_y",
    [LIMIT_BLOCK_Z] = "max_block_z",
    [LIMIT_GRID_X] = "max_grid_x",
    [LIMIT_GRID_Y] = "max_grid_y",
    [LIMIT_GRID_Z] = "max_grid_z",
    [LIMIT_SM_REGS] = "regs_per_sm",
    [LIMIT_BLOCK_REGS] = "regs_per_block",
    [LIMIT_THREAD_REGS] = "max_regs_per_thread",
    [LIMIT_REG_UNIT] = "reg_alloc_unit",
    [LIMIT_WARP_GRANULARITY] = "warp_alloc_granularity",
    [LIMIT_SM_PARTITIONS] = "sub_partitions",
    [LIMIT_SM_SHARED] = "smem_per_sm",
    [LIMIT_BLOCK_SHARED] = "smem_per_block_default",
    [LIMIT_JIT_STATIC_SHARED] = "smem_static_by_jit",
    [LIMIT_OPTIN_SHARED] = "smem_per_block_optin",
    [LIMIT_RESERVED_SHARED] = "smem_reserved_per_block",
    [LIMIT_SHARED_UNIT] = "smem_alloc_unit",
    [LIMIT_PARAMS] = "max_param_bytes",
    [LIMIT_LEGACY_PARAMS] = "max_param_bytes_legacy",
    [LIMIT_LOCAL] = "local_mem_per_thread",
    [LIMIT_SM_THREADS] = "max_threads_per_sm",
    [LIMIT_SM_BLOCKS] = "max_blocks_per_sm",
    [LIMIT_CLUSTER] = "cluster_portable",
    [LIMIT_NONPORTABLE_CLUSTER] = "cluster_nonportable",
    [LIMIT_COOPERATIVE] = "cooperative_launch",
    [LIMIT_SM_COUNT] = "sm_count",
};

Limits limits_unknown(void)
{
    Limits limits;
    for (int i = 0; i < LIMIT_COUNT; i++)
        limits.of[i] = UNKNOWN;
    return limits;
}

bool limit_may_be_zero(Limit limit)
{
    return limit == LIMIT_RESERVED_SHARED || limit == LIMIT_CLUSTER ||
           limit == LIMIT_NONPORTABLE_CLUSTER || limit == LIMIT_COOPERATIVE;
}

void limits_overlay(Limits *limits, const Limits *better)
{
    for (int i = 0; i < LIMIT_COUNT; i++)
        limits->of[i] = number_or(better->of[i], limits->of[i]);
}
