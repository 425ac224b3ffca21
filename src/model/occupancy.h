/* What a block costs an SM, and how many fit. */
#pragma once

#include "model/model.h"

/* The largest block that the register file can hold, not capped at the thread limit. */
int64_t occupancy_threads_for_regs(const Model *model, int64_t regs);

/* Shared memory as it counts against the block's limit. */
int64_t occupancy_shared_bytes(const Model *model, const Launch *launch);

/* Blocks that one SM holds at once; 0 if none fits. */
int64_t occupancy_blocks_per_sm(const Model *model, const Launch *launch);

/* A cautious guess at how long a generated kernel would run if the launch were accepted. */
int64_t occupancy_duration_ns(const Model *model, const Launch *launch);
