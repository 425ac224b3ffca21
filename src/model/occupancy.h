/* What a block costs an SM, and how many fit. */
#pragma once

#include "launch/quantity.h"
#include "model/model.h"

enum {
    CLUSTERED_BLOCKS_PER_SM = 8 /* at most, as measured on capability 9.0 */
};

/* With the rounding. */
int64_t occupancy_regs_per_warp(const Model *model, int64_t regs);

/* The largest block that the register file can hold, not capped at the thread limit. */
int64_t occupancy_threads_for_regs(const Model *model, int64_t regs);

/* The most registers with which it holds that block; 0 if there are none. */
int64_t occupancy_regs_for_threads(const Model *model, int64_t threads);

/* Shared memory as it counts against the block's limit. */
int64_t occupancy_shared_bytes(const Model *model, const Launch *launch);

/* What one SM holds at once. */
typedef struct {
    int64_t blocks; /* 0 if none fits */
    int64_t warps;
    const char *limiter; /* the resource that runs out first */
} Occupancy;

/* As the occupancy API has it, which knows nothing of clusters. */
Occupancy occupancy_of(const Model *model, const Launch *launch);
/* The same, less what a launch in clusters loses. */
Occupancy occupancy_expected(const Model *model, const Launch *launch);

/* The share of an SM's threads that so many of the launch's blocks take. */
double occupancy_percent(const Model *model, const Launch *launch, int64_t blocks);

/* A cautious guess at how long a generated kernel would run if the launch were accepted. */
int64_t occupancy_duration_ns(const Model *model, const Launch *asked);
