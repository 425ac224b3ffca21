#include "model/remedies.h"

#include "launch/axis.h"
#include "launch/rounding.h"
#include "model/documented.h"
#include "model/occupancy.h"

#include <math.h>

typedef struct {
    const Model *model;
    const int64_t *limit;
    const Launch *launch;
    const Violation *violation;
    Remedies *remedies;
} Case;

/* Returns the copy of the launch for the caller to change. */
static Launch *offer(const Case *at, Phrase advice)
{
    Remedy *remedy = &at->remedies->list[at->remedies->count++];
    *remedy = (Remedy){*at->launch, advice};
    return &remedy->launch;
}

static bool still_breaks(const Case *at, const Launch *launch)
{
    Violations violations;
    rules_check(at->model, launch, &violations);
    for (size_t i = 0; i < violations.count; i++)
        if (violations.list[i].cause == at->violation->cause)
            return true;
    return false;
}

/* The largest multiple of `step` that is rid of the violation's cause, or UNKNOWN. */
static int64_t largest_value(const Case *at, const char *name, int64_t step)
{
    const Axis *axis = axis_find(name);
    Launch launch = *at->launch;
    int64_t low = UNKNOWN;
    for (int64_t high = axis_get(axis, at->launch) / step; low < high;) {
        int64_t middle = high - (high - low - 1) / 2;
        axis_set(axis, &launch, middle * step);
        if (still_breaks(at, &launch))
            high = middle - 1;
        else
            low = middle;
    }
    return low == UNKNOWN ? UNKNOWN : low * step;
}

static Shape smaller_of(Shape a, Shape b)
{
    return (Shape){number_min(a.x, b.x), number_min(a.y, b.y), number_min(a.z, b.z)};
}

static Shape at_least_one(Shape shape)
{
    return (Shape){number_max(shape.x, 1), number_max(shape.y, 1), number_max(shape.z, 1)};
}

/* The largest shape within `volume` whose sides are in about the same proportion. */
static Shape shrink(Shape shape, int64_t volume)
{
    Shape result = shape;
    int64_t *sides[] = {&result.z, &result.y, &result.x};
    const int64_t original[] = {shape.z, shape.y, shape.x};
    while (shape_volume(result) > volume) {
        double excess = (double)result.x * (double)result.y * (double)result.z / (double)volume;
        double factor = pow(excess, 1.0 / ((result.x > 1) + (result.y > 1) + (result.z > 1)));
        for (int i = 0; i < 3; i++)
            *sides[i] = number_max(
                number_min((int64_t)((double)*sides[i] / factor + 1e-9), *sides[i] - 1), 1);
    }
    for (int i = 0; i < 3; i++)
        *sides[i] = number_min(original[i], volume / (shape_volume(result) / *sides[i]));
    return result;
}

static void offer_block(const Case *at, int64_t threads)
{
    /* Other limits on the block are met at once, so that the advice gives one size. */
    const KernelNeeds *needs = &at->launch->kernel;
    int64_t by_regs = occupancy_threads_for_regs(at->model, needs->regs);
    threads = number_min(threads, by_regs > 0 ? by_regs : threads);
    threads = number_min(threads, needs->launch_bounds > 0 ? needs->launch_bounds : threads);
    if (threads < 1)
        return;
    Shape largest = {at->limit[LIMIT_BLOCK_X], at->limit[LIMIT_BLOCK_Y], at->limit[LIMIT_BLOCK_Z]};
    Shape block = smaller_of(shrink(at_least_one(at->launch->block), threads), largest);
    offer(at, phrase("Use blocks of %s threads, and more of them.", shape_text(block).text))
        ->block = block;
}

static void mend_zero(const Case *at)
{
    Launch *launch =
        offer(at, phrase("Make every dimension at least 1: round a count of blocks up, "
                         "and skip the launch if there is no work."));
    launch->block = at_least_one(launch->block);
    launch->grid = at_least_one(launch->grid);
}

static void mend_block_side(const Case *at)
{
    int64_t threads = shape_volume(at->launch->block);
    if (threads <= at->limit[LIMIT_BLOCK_X])
        offer(at, phrase("Put the block's %ld threads along x.", threads))->block =
            (Shape){threads, 1, 1};
    offer_block(at, at->limit[LIMIT_BLOCK_THREADS]);
}

static void mend_grid(const Case *at)
{
    const int64_t *limit = at->limit;
    Shape grid = at->launch->grid;
    Shape largest = {limit[LIMIT_GRID_X], limit[LIMIT_GRID_Y], limit[LIMIT_GRID_Z]};
    int64_t blocks = shape_volume(grid);
    int64_t rows = number_divide_up(blocks, largest.x);
    Shape turned = at->violation->source == LIMIT_GRID_Y ? (Shape){grid.y, grid.x, grid.z}
                                                         : (Shape){grid.z, grid.y, grid.x};
    if (at->violation->source != LIMIT_GRID_X &&
        shape_volume(smaller_of(turned, largest)) == blocks)
        offer(at, phrase("Move the large count to grid x, which goes up to %ld.", largest.x))
            ->grid = turned;
    else if (rows == 1)
        offer(at, phrase("Move the whole count to grid x, which goes up to %ld.", largest.x))
            ->grid = (Shape){blocks, 1, 1};
    else if (rows <= largest.y)
        offer(at, phrase("Spread the blocks over grid x and y."))->grid =
            (Shape){number_divide_up(blocks, rows), rows, 1};
    offer(at, phrase("Cap the grid, and loop over the rest in the kernel."))->grid =
        smaller_of(grid, largest);
}

static void mend_registers(const Case *at)
{
    if (at->violation->source == LIMIT_BLOCK_REGS)
        offer_block(at, at->violation->limit);
    int64_t regs = at->violation->source == LIMIT_THREAD_REGS ? at->violation->limit
                                                              : largest_value(at, "regs", 1);
    if (regs > 0)
        offer(at, phrase("Cap the kernel at %ld registers, with -maxrregcount=%ld or "
                         "__launch_bounds__; it may then spill.",
                         regs, regs))
            ->kernel.regs = regs;
}

static void mend_bounds(const Case *at)
{
    int64_t threads = at->violation->asked;
    offer_block(at, at->violation->limit);
    offer(at, phrase("Declare __launch_bounds__(%ld).", threads))->kernel.launch_bounds = threads;
}

bool remedies_suspect_double_shared(const Launch *launch)
{
    return launch->dynamic_shared_bytes > 0 &&
           launch->dynamic_shared_bytes == launch->kernel.static_shared_bytes;
}

static void offer_optin(const Case *at)
{
    int64_t bytes = at->launch->dynamic_shared_bytes;
    offer(at, phrase("Opt in first: cudaFuncSetAttribute(kernel, "
                     "cudaFuncAttributeMaxDynamicSharedMemorySize, %ld).",
                     bytes))
        ->optin_bytes = bytes;
}

static void offer_less_shared(const Case *at)
{
    /* The attribute is left out of this, so that it is set afresh if need be. */
    Launch launch = *at->launch;
    if (at->violation->cause == CAUSE_SHARED_MEMORY && launch.optin_bytes > 0)
        launch.optin_bytes = 0;
    Case without = *at;
    without.launch = &launch;
    int64_t dynamic = largest_value(&without, "dynamic-shared", 1);
    if (dynamic != UNKNOWN && dynamic < launch.dynamic_shared_bytes) {
        Launch *fixed =
            offer(at, phrase("Use at most %ld bytes of dynamic shared memory.", dynamic));
        fixed->dynamic_shared_bytes = dynamic;
        fixed->optin_bytes = number_min(fixed->optin_bytes, dynamic);
        return;
    }
    int64_t fixed = largest_value(&without, "static-shared", STATIC_SHARED_STEP_BYTES);
    if (fixed == UNKNOWN)
        fixed = at->limit[LIMIT_BLOCK_SHARED] / 2;
    if (fixed < launch.kernel.static_shared_bytes)
        offer(at, phrase("Use at most %ld bytes of static shared memory.", fixed))
            ->kernel.static_shared_bytes = fixed;
}

static void mend_shared(const Case *at)
{
    const Launch *launch = at->launch;
    bool fits_opted_in = launch_shared_bytes(launch) <= at->limit[LIMIT_OPTIN_SHARED];
    if (remedies_suspect_double_shared(launch))
        offer(at, phrase("Pass 0 as the launch's shared size: static arrays are counted already."))
            ->dynamic_shared_bytes = 0;
    if (at->violation->stage < STAGE_CONFIGURE && fits_opted_in) {
        Launch *moved = offer(at, phrase("Make the static arrays dynamic (extern __shared__)."));
        moved->dynamic_shared_bytes = launch_shared_bytes(launch);
        moved->kernel.static_shared_bytes = 0;
    } else if (fits_opted_in && (at->violation->stage == STAGE_CONFIGURE ||
                                 at->violation->cause == CAUSE_SHARED_OPTIN)) {
        offer_optin(at);
    }
    offer_less_shared(at);
}

static void mend_params(const Case *at)
{
    /* The documented figure, because the CUDA C compiler keeps to it. */
    Limit source = at->violation->source;
    int64_t bytes =
        number_min(at->limit[source], documented_nearest(at->model->capability)->limits.of[source]);
    if (at->violation->asked <= at->limit[LIMIT_PARAMS] && bytes < at->limit[LIMIT_PARAMS])
        offer(at, phrase("Build with CUDA 12.1 or later, which takes %ld parameter bytes.",
                         at->limit[LIMIT_PARAMS]))
            ->kernel.ptx_isa = LARGE_PARAMS_PTX_ISA;
    Launch *launch =
        offer(at, phrase("Pass at most %ld bytes, and put the rest behind a pointer.", bytes));
    if (launch->kernel.args != UNKNOWN)
        launch->kernel.args = bytes / ARGUMENT_BYTES;
    else
        launch->kernel.param_bytes = bytes;
}

static void mend_local(const Case *at)
{
    int64_t bytes = largest_value(at, "local", 2 * (int64_t)LOCAL_STEP_BYTES);
    offer(
        at,
        phrase(
            "Cut the frame to %ld bytes: move large arrays to global memory, and build without -G.",
            bytes))
        ->kernel.local_bytes = bytes;
}

static void mend_cluster(const Case *at)
{
    Shape cluster = launch_effective_cluster(at->launch);
    Shape grid = at->launch->grid;
    if (shape_volume(cluster) == 0) {
        offer(at, phrase("Make every dimension of the cluster at least 1."))->cluster =
            at_least_one(cluster);
    } else if (at->violation->source == LIMIT_COUNT) {
        Shape rounded = {number_round_up(grid.x, cluster.x), number_round_up(grid.y, cluster.y),
                         number_round_up(grid.z, cluster.z)};
        offer(at, phrase("Round the grid up to whole clusters: %s.", shape_text(rounded).text))
            ->grid = rounded;
    } else if (at->violation->limit > 0) {
        if (!at->launch->nonportable &&
            at->violation->asked <= at->limit[LIMIT_NONPORTABLE_CLUSTER])
            offer(at, phrase("Allow it first: cudaFuncSetAttribute(kernel, "
                             "cudaFuncAttributeNonPortableClusterSizeAllowed, 1)."))
                ->nonportable = true;
        Shape smaller = shrink(cluster, at->violation->limit);
        offer(at, phrase("Use clusters of %s blocks.", shape_text(smaller).text))->cluster =
            smaller;
    }
}

static void mend_cooperative(const Case *at)
{
    Shape cluster = launch_effective_cluster(at->launch);
    int64_t clusters = at->violation->limit / number_max(shape_volume(cluster), 1);
    /* Not every place can be used for clusters. */
    if (launch_has_cluster(at->launch))
        clusters = number_min(clusters,
                              at->limit[LIMIT_SM_COUNT] / 2 / number_max(shape_volume(cluster), 1));
    if (clusters < 1)
        return;
    Shape grid = launch_has_cluster(at->launch)
                     ? (Shape){clusters * cluster.x, cluster.y, cluster.z}
                     : shrink(at->launch->grid, clusters);
    offer(at, phrase("Launch a grid of %s blocks, and loop over the rest in the kernel.",
                     shape_text(grid).text))
        ->grid = grid;
}

static void mend_threads(const Case *at)
{
    offer_block(at, at->violation->limit);
}

Remedies remedies_for(const Model *model, const Launch *launch, const Violation *violation)
{
    static void (*const menders[CAUSE_COUNT])(const Case *) = {
        [CAUSE_ZERO_DIM] = mend_zero,         [CAUSE_BLOCK_DIM] = mend_block_side,
        [CAUSE_BLOCK_THREADS] = mend_threads, [CAUSE_GRID_DIM] = mend_grid,
        [CAUSE_REGISTERS] = mend_registers,   [CAUSE_LAUNCH_BOUNDS] = mend_bounds,
        [CAUSE_SHARED_OPTIN] = mend_shared,   [CAUSE_SHARED_MEMORY] = mend_shared,
        [CAUSE_PARAMS] = mend_params,         [CAUSE_LOCAL_MEMORY] = mend_local,
        [CAUSE_CLUSTER] = mend_cluster,       [CAUSE_COOPERATIVE] = mend_cooperative,
    };
    Remedies remedies = {.count = 0};
    menders[violation->cause](&(Case){model, model->limits.of, launch, violation, &remedies});
    return remedies;
}
