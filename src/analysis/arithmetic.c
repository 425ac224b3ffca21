#include "analysis/arithmetic.h"

#include "launch/codes.h"
#include "launch/value.h"
#include "model/occupancy.h"

static char *registers_text(const Model *model, const Launch *launch, const Violation *violation)
{
    const int64_t *limit = model->limits.of;
    int64_t regs = launch->kernel.regs;
    if (violation->source == LIMIT_THREAD_REGS)
        return text_format("A thread can have %ld registers, not %ld.", violation->limit, regs);
    int64_t warps = number_divide_up(violation->asked, WARP_THREADS);
    int64_t charged = number_round_up(warps, limit[LIMIT_WARP_GRANULARITY]);
    int64_t needed = number_multiply(regs, WARP_THREADS);
    int64_t per_warp = occupancy_regs_per_warp(model, regs);
    return text_format(
        "A warp needs %ld x 32 = %ld registers%s.\n"
        "%ld threads are %ld warps%s.\n"
        "%ld x %ld = %ld, and a block can have %ld. So at most %ld threads fit.",
        regs, needed, per_warp == needed ? "" : phrase(", rounded up to %ld", per_warp).text,
        violation->asked, warps,
        charged == warps ? "" : phrase(", rounded up to %ld", charged).text, charged, per_warp,
        number_multiply(charged, per_warp), limit[LIMIT_BLOCK_REGS], violation->limit);
}

static char *shared_text(const Model *model, const Launch *launch, const Violation *violation)
{
    int64_t fixed = number_or(launch->kernel.static_shared_bytes, 0);
    int64_t dynamic = launch->dynamic_shared_bytes;
    if (violation->stage < STAGE_CONFIGURE)
        return text_format("Static shared memory is limited to %ld bytes, and the kernel has %ld.",
                           violation->limit, fixed);
    if (violation->stage == STAGE_CONFIGURE)
        return text_format("%ld static + %ld opted in to = %ld bytes, and a block can have %ld.",
                           fixed, launch->optin_bytes, violation->asked, violation->limit);
    if (violation->source == LIMIT_COUNT)
        return text_format(
            "The launch asks for %ld dynamic bytes, and the kernel's attribute allows %ld.",
            dynamic, violation->limit);
    int64_t overhead = violation->asked - launch_shared_bytes(launch);
    return text_format(
        "%ld static + %ld dynamic%s = %ld bytes, and a block can have %ld%s.", fixed, dynamic,
        overhead ? phrase(" + %ld for parameters and the system", overhead).text : "",
        violation->asked, violation->limit,
        violation->cause == CAUSE_SHARED_OPTIN
            ? phrase(" without opting in, or %ld with", model->limits.of[LIMIT_OPTIN_SHARED]).text
            : "");
}

static char *local_text(const Model *model, const Launch *launch, const Violation *violation)
{
    const int64_t *limit = model->limits.of;
    if (violation->error != CODE_OUT_OF_MEMORY)
        return text_format("A thread's frame can have %ld bytes, not %ld.", violation->limit,
                           violation->asked);
    return text_format(
        "A stack is reserved for every thread that the GPU can hold:\n"
        "(%ld - %ld held already) bytes x %ld SMs x %ld threads = %ld MiB, and %ld MiB are free.",
        launch->kernel.local_bytes, model->stack_bytes, limit[LIMIT_SM_COUNT],
        limit[LIMIT_SM_THREADS], number_divide_up(violation->asked, MIB), violation->limit / MIB);
}

static char *cluster_text(const Launch *launch, const Violation *violation)
{
    if (violation->source == LIMIT_COUNT)
        return text_format("Clusters of %s do not divide a grid of %s.",
                           shape_text(launch_cluster(launch)).text, shape_text(launch->grid).text);
    if (violation->limit == 0)
        return text_copy("This GPU has no thread block clusters, so launch without them.");
    return text_format("A cluster can have %ld blocks%s, not %ld.", violation->limit,
                       launch->nonportable ? "" : " without the non-portable attribute",
                       violation->asked);
}

static char *cooperative_text(const Model *model, const Launch *launch, const Violation *violation)
{
    if (violation->limit == 0)
        return text_copy("This GPU has no cooperative launch.");
    int64_t sms = model->limits.of[LIMIT_SM_COUNT];
    Occupancy occupancy = occupancy_of(model, launch);
    return text_format(
        "All %ld blocks must be resident at once.\n%ld SMs x %ld blocks (limited by %s) = %ld.",
        violation->asked, sms, violation->limit / sms,
        violation->limit / sms < occupancy.blocks ? "clusters" : occupancy.limiter,
        violation->limit);
}

char *arithmetic_text(const Model *model, const Launch *launch, const Violation *violation)
{
    int64_t asked = violation->asked;
    int64_t limit = violation->limit;
    switch (violation->cause) {
    case CAUSE_ZERO_DIM:
        return text_format("A dimension is zero: the block is %s, and the grid %s.",
                           shape_text(launch->block).text, shape_text(launch->grid).text);
    case CAUSE_BLOCK_DIM:
        return text_format("Block %c can be %ld, not %ld.",
                           "xyz"[violation->source - LIMIT_BLOCK_X], limit, asked);
    case CAUSE_GRID_DIM:
        return text_format("Grid %c can be %ld, not %ld.", "xyz"[violation->source - LIMIT_GRID_X],
                           limit, asked);
    case CAUSE_BLOCK_THREADS:
        return text_format("A block of %s is %ld threads, and the most is %ld.",
                           shape_text(launch->block).text, asked, limit);
    case CAUSE_LAUNCH_BOUNDS:
        return text_format("The block has %ld threads, and the kernel declares at most %ld.", asked,
                           limit);
    case CAUSE_PARAMS:
        return text_format("The parameters take %ld bytes, and the most is %ld.", asked, limit);
    case CAUSE_REGISTERS:
        return registers_text(model, launch, violation);
    case CAUSE_LOCAL_MEMORY:
        return local_text(model, launch, violation);
    case CAUSE_CLUSTER:
        return cluster_text(launch, violation);
    case CAUSE_COOPERATIVE:
        return cooperative_text(model, launch, violation);
    default:
        return shared_text(model, launch, violation);
    }
}
