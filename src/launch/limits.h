/* The figures that describe a GPU, whether documented, reported by its driver or inferred. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LIMIT_BLOCK_THREADS,
    LIMIT_BLOCK_X,
    LIMIT_BLOCK_Y,
    LIMIT_BLOCK_Z,
    LIMIT_GRID_X,
    LIMIT_GRID_Y,
    LIMIT_GRID_Z,
    LIMIT_SM_REGS,
    LIMIT_BLOCK_REGS,
    LIMIT_THREAD_REGS,
    LIMIT_REG_UNIT,         /* registers are handed out in multiples of this */
    LIMIT_WARP_GRANULARITY, /* a block is charged for a multiple of this many warps */
    LIMIT_SM_PARTITIONS,
    LIMIT_SM_SHARED,
    LIMIT_BLOCK_SHARED,
    LIMIT_JIT_STATIC_SHARED, /* known only by measuring */
    LIMIT_OPTIN_SHARED,
    LIMIT_RESERVED_SHARED,
    LIMIT_SHARED_UNIT,
    LIMIT_PARAMS,
    LIMIT_LEGACY_PARAMS, /* before PTX ISA 8.1 */
    LIMIT_LOCAL,
    LIMIT_SM_THREADS,
    LIMIT_SM_BLOCKS,
    LIMIT_CLUSTER,
    LIMIT_NONPORTABLE_CLUSTER,
    LIMIT_COOPERATIVE, /* 1 if it has cooperative launch */
    LIMIT_SM_COUNT,
    LIMIT_COUNT,
    LIMIT_NONE = LIMIT_COUNT,
} Limit;

typedef struct {
    int64_t of[LIMIT_COUNT];
} Limits;

extern const char *const limit_names[LIMIT_COUNT];

Limits limits_unknown(void);

/* The rules divide by most of the others. */
bool limit_may_be_zero(Limit limit);

/* Takes over every value that `better` knows. */
void limits_overlay(Limits *limits, const Limits *better);
