/* The figures that describe a GPU, whether documented, reported by its driver or inferred. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define LIMITS(X) \
    X(BLOCK_THREADS, "max_threads_per_block") \
    X(BLOCK_X, "max_block_x") \
    X(BLOCK_Y, "max_block_y") \
    X(BLOCK_Z, "max_block_z") \
    X(GRID_X, "max_grid_x") \
    X(GRID_Y, "max_grid_y") \
    X(GRID_Z, "max_grid_z") \
    X(SM_REGS, "regs_per_sm") \
    X(BLOCK_REGS, "regs_per_block") \
    X(THREAD_REGS, "max_regs_per_thread") \
    X(REG_UNIT, "reg_alloc_unit") /* registers are handed out in multiples of this */ \
    X(WARP_GRANULARITY, "warp_alloc_granularity") /* that blocks are charged by */ \
    X(SM_PARTITIONS, "sub_partitions") \
    X(SM_SHARED, "smem_per_sm") \
    X(BLOCK_SHARED, "smem_per_block_default") \
    X(JIT_STATIC_SHARED, "smem_static_by_jit") /* known only by measuring */ \
    X(OPTIN_SHARED, "smem_per_block_optin") \
    X(SPECIFIC_STATIC_SHARED, "smem_static_arch_specific") /* for sm_90a and its like */ \
    X(OVERSIZED_SHARED, "smem_per_block_oversized") /* which opting in does not reach */ \
    X(RESERVED_SHARED, "smem_reserved_per_block") \
    X(SHARED_UNIT, "smem_alloc_unit") \
    X(PARAMS, "max_param_bytes") \
    X(LEGACY_PARAMS, "max_param_bytes_legacy") /* before PTX ISA 8.1 */ \
    X(LOCAL, "local_mem_per_thread") \
    X(CONSTANT, "constant_bytes") \
    X(BLOCK_BARRIERS, "barriers_per_block") \
    X(SM_BARRIERS, "barriers_per_sm") \
    X(SM_THREADS, "max_threads_per_sm") \
    X(SM_BLOCKS, "max_blocks_per_sm") \
    X(CLUSTER, "cluster_portable") \
    X(NONPORTABLE_CLUSTER, "cluster_nonportable") \
    X(COOPERATIVE, "cooperative_launch") /* 1 if it has cooperative launch */ \
    X(RESIDENT_GRIDS, "resident_grids") \
    X(WARP_SIZE, "warp_size") \
    X(SM_COUNT, "sm_count")

#define LIMIT_CONSTANT(id, name) LIMIT_##id,
typedef enum {
    LIMITS(LIMIT_CONSTANT)
    LIMIT_COUNT,
    LIMIT_NONE = LIMIT_COUNT,
} Limit;
/* clang-format on */

typedef struct {
    int64_t of[LIMIT_COUNT];
} Limits;

extern const char *const limit_names[LIMIT_COUNT];

Limits limits_unknown(void);

/* Takes over every value that `better` knows. */
void limits_overlay(Limits *limits, const Limits *better);
