#include "model/occupancy.h"

/* An H100 retires one-thread blocks at 0.6 ns each, with 132 x 32 of them resident. */
enum {
    BLOCK_LIFETIME_NS = 2500
};

int64_t occupancy_regs_per_warp(const Model *model, int64_t regs)
{
    /* Capability 2.x rounds twice as coarsely at these counts. */
    static const int64_t coarse[] = {21, 22, 29, 30, 37, 38, 45, 46};
    int64_t unit = model->limits.of[LIMIT_REG_UNIT];
    for (size_t i = 0; model->capability / 10 == 2 && i < COUNT_OF(coarse); i++)
        if (regs == coarse[i])
            unit *= 2;
    int64_t needed = number_multiply(regs, WARP_THREADS);
    return model_is_first_generation(model) ? needed : number_round_up(needed, unit);
}

int64_t occupancy_threads_for_regs(const Model *model, int64_t regs)
{
    const int64_t *limit = model->limits.of;
    if (regs <= 0)
        return INT64_MAX;
    int64_t warps = limit[LIMIT_BLOCK_REGS] / occupancy_regs_per_warp(model, regs);
    return (warps - warps % limit[LIMIT_WARP_GRANULARITY]) * WARP_THREADS;
}

int64_t occupancy_regs_for_threads(const Model *model, int64_t threads)
{
    int64_t regs =
        threads > model->limits.of[LIMIT_BLOCK_THREADS] ? 0 : model->limits.of[LIMIT_THREAD_REGS];
    while (regs > 0 && occupancy_threads_for_regs(model, regs) < threads)
        regs--;
    return regs;
}

int64_t occupancy_shared_bytes(const Model *model, const Launch *launch)
{
    int64_t bytes = launch_shared_bytes(launch);
    if (!model_is_first_generation(model))
        return bytes;
    bytes = number_add(bytes, needs_param_bytes(&launch->kernel));
    return number_add(bytes, model->limits.of[LIMIT_RESERVED_SHARED]);
}

static int64_t blocks_by_regs(const Model *model, int64_t regs, int64_t warps)
{
    const int64_t *limit = model->limits.of;
    if (regs <= 0)
        return INT64_MAX;
    if (warps > occupancy_threads_for_regs(model, regs) / WARP_THREADS)
        return 0;
    int64_t per_warp = occupancy_regs_per_warp(model, regs);
    if (model_is_first_generation(model))
        return limit[LIMIT_SM_REGS] / number_round_up(warps * per_warp, limit[LIMIT_REG_UNIT]);
    int64_t partitions = limit[LIMIT_SM_PARTITIONS];
    return limit[LIMIT_SM_REGS] / partitions / per_warp * partitions / warps;
}

/* The smallest size that an SM's shared memory can be set to, and that has room for `bytes`. */
static int64_t carveout_for(const Model *model, int64_t bytes)
{
    static const int64_t sizes_kib[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
    int64_t largest = model->limits.of[LIMIT_SM_SHARED];
    FOR_EACH (size, sizes_kib, COUNT_OF(sizes_kib))
        if (*size * KIB >= bytes && (*size >= 32 || model->capability != 75))
            return number_min(*size * KIB, largest);
    return largest;
}

static int64_t blocks_by_shared(const Model *model, const Launch *launch)
{
    const int64_t *limit = model->limits.of;
    int64_t bytes = occupancy_shared_bytes(model, launch);
    if (!model_is_first_generation(model))
        bytes = number_add(bytes, limit[LIMIT_RESERVED_SHARED]);
    if (bytes == 0)
        return INT64_MAX;
    bytes = number_round_up(bytes, limit[LIMIT_SHARED_UNIT]);
    if (launch->carveout_percent == UNKNOWN || model->capability < 70)
        return limit[LIMIT_SM_SHARED] / bytes;
    int64_t preferred = limit[LIMIT_SM_SHARED] * number_min(launch->carveout_percent, 100) / 100;
    return carveout_for(model, number_max(preferred, bytes)) / bytes;
}

static void limit_by(Occupancy *occupancy, const char *limiter, int64_t blocks)
{
    if (blocks < occupancy->blocks)
        *occupancy = (Occupancy){blocks, .limiter = limiter};
}

Occupancy occupancy_of(const Model *model, const Launch *launch)
{
    const int64_t *limit = model->limits.of;
    int64_t threads = shape_volume(launch_as_run(launch).block);
    if (threads == 0 || threads > limit[LIMIT_BLOCK_THREADS])
        return (Occupancy){.limiter = "threads"};
    int64_t warps = number_divide_up(threads, WARP_THREADS);
    int64_t charged = model_is_first_generation(model)
                          ? number_round_up(warps, limit[LIMIT_WARP_GRANULARITY])
                          : warps;
    Occupancy occupancy = {limit[LIMIT_SM_THREADS] / WARP_THREADS / charged, .limiter = "threads"};
    limit_by(&occupancy, "blocks", limit[LIMIT_SM_BLOCKS]);
    limit_by(&occupancy, "registers", blocks_by_regs(model, launch->kernel.regs, charged));
    limit_by(&occupancy, "shared memory", blocks_by_shared(model, launch));
    if (limit[LIMIT_SM_BARRIERS] != UNKNOWN && launch->kernel.barriers > 0)
        limit_by(&occupancy, "barriers", limit[LIMIT_SM_BARRIERS] / launch->kernel.barriers);
    occupancy.warps = occupancy.blocks * warps;
    return occupancy;
}

Occupancy occupancy_expected(const Model *model, const Launch *launch)
{
    Launch run = launch_as_run(launch);
    Occupancy occupancy = occupancy_of(model, launch);
    if (!launch_sets_cluster(&run) || occupancy.blocks <= CLUSTERED_BLOCKS_PER_SM)
        return occupancy;
    return (Occupancy){CLUSTERED_BLOCKS_PER_SM,
                       occupancy.warps / occupancy.blocks * CLUSTERED_BLOCKS_PER_SM, "clusters"};
}

double occupancy_percent(const Model *model, const Launch *launch, int64_t blocks)
{
    int64_t threads = number_round_up(shape_volume(launch_as_run(launch).block), WARP_THREADS);
    return 100.0 * (double)blocks * (double)threads / (double)model->limits.of[LIMIT_SM_THREADS];
}

int64_t occupancy_duration_ns(const Model *model, const Launch *asked)
{
    Launch run = launch_as_run(asked);
    const Launch *launch = &run;
    const int64_t *limit = model->limits.of;
    int64_t oversize = number_divide_up(shape_volume(launch->block), limit[LIMIT_BLOCK_THREADS]);
    int64_t blocks = number_multiply(shape_volume(launch->grid), oversize);
    int64_t wave_ns = number_multiply(BLOCK_LIFETIME_NS, launch_node_count(launch));
    if (blocks <= 1)
        return wave_ns;
    /* Clusters are placed as groups, more slowly than their blocks would be alone. */
    int64_t per_sm = launch_has_cluster(launch) ? 1 : occupancy_of(model, launch).blocks;
    int64_t resident = number_max(per_sm, 1) * number_max(limit[LIMIT_SM_COUNT], 1);
    return number_multiply(number_divide_up(blocks, resident), wave_ns);
}
