/* Why a launch was rejected. Several rules may share a cause. */
#pragma once

/* Each has a name, and a letter and a colour for plots. The colours are from Okabe and Ito's and
 * Paul Tol's colour-blind-safe sets, and dark, so that an edge also shows in grey. */
/* clang-format off */
#define CAUSES(X) \
    X(ZERO_DIM, "zero-dim", 'z', "#666666") \
    X(BLOCK_DIM, "block-dim", 'b', "#cc79a7") \
    X(BLOCK_THREADS, "block-threads", 't', "#5b4ba6") \
    X(GRID_DIM, "grid-dim", 'g', "#aa4499") \
    X(REGISTERS, "registers", 'r', "#d55e00") \
    X(LAUNCH_BOUNDS, "launch-bounds", 'n', "#999933") \
    X(REQUIRED_BLOCK, "required-block", 'q', "#6b6b1f") \
    X(SHARED_OPTIN, "shared-optin", 'o', "#e69f00") \
    X(SHARED_MEMORY, "shared-memory", 's', "#882255") \
    X(PARAMS, "params", 'a', "#cc6677") \
    X(CONSTANT_MEMORY, "constant-memory", 'd', "#a34a4a") \
    X(BARRIERS, "barriers", 'y', "#332288") \
    X(LOCAL_MEMORY, "local-memory", 'l', "#8c5a2b") \
    X(CLUSTER, "cluster", 'c', "#117733") \
    X(COOPERATIVE, "cooperative", 'k', "#009e73") \
    X(CONCURRENCY, "concurrency", 'u', "#44609c") \
    X(EXTENT, "extent", 'e', "#7a5c8c") \
    X(TENSOR_MEMORY, "tensor-memory", 'm', "#7a3b2e") \
    X(NO_KERNEL_IMAGE, "no-kernel-image", 'i', "#4d4d4d")

#define CAUSE_CONSTANT(id, name, letter, colour) CAUSE_##id,
typedef enum {
    CAUSE_NONE,
    CAUSES(CAUSE_CONSTANT)
    CAUSE_UNEXPLAINED,
    CAUSE_COUNT,
} Cause;
/* clang-format on */

extern const char *const cause_names[CAUSE_COUNT];
