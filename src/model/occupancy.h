/* What a block costs an SM, and how many fit. */
#pragma once

#include "model/model.h"

/* With the rounding. */
int64_t occupancy_regs_per_warp(const Model *model, int64_t regs);

/* The largest block that the register file can hold, not capped at the thread limit. */
int64_t occupancy_threads_for_regs(const Model *model, int64_t regs);

/* Shared memory as it counts against the block's limit. */
int64_t occupancy_shared_bytes(const Model *model, const Launch *launch);

/* What one SM holds at once. */
typedef struct {
    int64_t blocks; /* 0 if none fits */
    int64_t warps;
    const char *limiter; /* the resource that runs out first */
} Occupancy;

Occupancy occupancy_of(const Model *model, const Launch *launch);

/* A cautious guess at how long a generated kernel would run if the launch were accepted. */
int64_t occupancy_duration_ns(const Model *model, const Launch *asked);
