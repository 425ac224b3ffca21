#include "model/rules.h"

#include "launch/codes.h"
#include "model/occupancy.h"

/* The driver rounds a reservation and needs a little room beside it. */
#define MEMORY_MARGIN_BYTES (64 * MIB)

enum {
    CLUSTERED_BLOCKS_PER_SM = 8 /* as measured on capability 9.0 */
};

typedef struct {
    const Model *model;
    const int64_t *limit;
    const Launch *launch;
    Violations *found;
} Check;

static void add(const Check *check, Violation violation)
{
    check->found->list[check->found->count++] = violation;
}

static Violation at_launch(Cause cause, int error, int64_t asked, int64_t limit, Limit source)
{
    return (Violation){cause, STAGE_LAUNCH, error,        asked,
                       limit, source,       DEVIANT_NONE, CERTAINTY_SURE};
}

static Violation against(const Check *check, Limit source, Cause cause, int error, int64_t asked)
{
    return at_launch(cause, error, asked, check->limit[source], source);
}

static Violation at_build(const Check *check, Limit source, Cause cause, int64_t asked)
{
    bool jit = check->model->route == ROUTE_JIT;
    Violation violation = against(check, source, cause, jit ? CODE_INVALID_PTX : 0, asked);
    violation.stage = jit ? STAGE_LOAD : STAGE_COMPILE;
    return violation;
}

static void require(const Check *check, Violation violation)
{
    if (violation.asked > violation.limit)
        add(check, violation);
}

/* Between a documented limit and its known deviation, either outcome is healthy. */
static void require_deviant(const Check *check, Deviant which, Violation violation)
{
    Deviation deviation;
    violation.deviant = which;
    if (check->model->by_the_book || !deviation_find(check->model, which, &deviation)) {
        require(check, violation);
        return;
    }
    int64_t lower = number_min(violation.limit, deviation.value);
    int64_t upper = number_max(violation.limit, deviation.value);
    if (check->model->capability == DEVIATION_CAPABILITY)
        violation.limit = deviation.value;
    if (violation.asked <= upper)
        violation.certainty =
            violation.asked > violation.limit ? CERTAINTY_LIKELY : CERTAINTY_POSSIBLE;
    if (violation.asked > lower)
        add(check, violation);
}

static void check_build(const Check *check)
{
    const KernelNeeds *needs = &check->launch->kernel;
    bool legacy = number_or(needs->ptx_isa, check->model->ptx_isa) < LARGE_PARAMS_PTX_ISA ||
                  check->limit[LIMIT_PARAMS] == check->limit[LIMIT_LEGACY_PARAMS];
    require_deviant(check, legacy ? DEVIANT_LEGACY_PARAMS : DEVIANT_NONE,
                    at_build(check, legacy ? LIMIT_LEGACY_PARAMS : LIMIT_PARAMS, CAUSE_PARAMS,
                             needs_param_bytes(needs)));
    bool measured =
        check->model->route == ROUTE_JIT && check->limit[LIMIT_JIT_STATIC_SHARED] != UNKNOWN;
    require_deviant(check, measured ? DEVIANT_NONE : DEVIANT_STATIC_SHARED,
                    at_build(check, measured ? LIMIT_JIT_STATIC_SHARED : LIMIT_BLOCK_SHARED,
                             CAUSE_SHARED_MEMORY, needs->static_shared_bytes));
    require(check, at_build(check, LIMIT_THREAD_REGS, CAUSE_REGISTERS, needs->regs));
}

static void check_optin(const Check *check)
{
    const Launch *launch = check->launch;
    if (launch->optin_bytes < 0)
        return;
    int64_t asked =
        number_add(launch->optin_bytes, number_or(launch->kernel.static_shared_bytes, 0));
    Violation violation =
        against(check, LIMIT_OPTIN_SHARED, CAUSE_SHARED_MEMORY, CODE_INVALID_VALUE, asked);
    violation.stage = STAGE_CONFIGURE;
    require(check, violation);
}

static void check_shape(const Check *check)
{
    const Model *model = check->model;
    Shape block = check->launch->block;
    Shape grid = check->launch->grid;
    bool own_code = model->api == API_RUNTIME && model->runtime_cuda < PLAIN_SHAPE_ERRORS_CUDA;
    int error = own_code ? CODE_INVALID_CONFIGURATION : CODE_INVALID_VALUE;

    if (shape_volume(block) == 0 || shape_volume(grid) == 0)
        add(check, at_launch(CAUSE_ZERO_DIM, error, 0, 1, LIMIT_COUNT));
    require(check,
            against(check, LIMIT_BLOCK_THREADS, CAUSE_BLOCK_THREADS, error, shape_volume(block)));
    require(check, against(check, LIMIT_BLOCK_X, CAUSE_BLOCK_DIM, error, block.x));
    require(check, against(check, LIMIT_BLOCK_Y, CAUSE_BLOCK_DIM, error, block.y));
    require(check, against(check, LIMIT_BLOCK_Z, CAUSE_BLOCK_DIM, error, block.z));
    require(check, against(check, LIMIT_GRID_X, CAUSE_GRID_DIM, error, grid.x));
    require(check, against(check, LIMIT_GRID_Y, CAUSE_GRID_DIM, error, grid.y));
    require(check, against(check, LIMIT_GRID_Z, CAUSE_GRID_DIM, error, grid.z));
}

static void check_bounds(const Check *check)
{
    int64_t bounds = check->launch->kernel.launch_bounds;
    if (bounds > 0)
        require(check, at_launch(CAUSE_LAUNCH_BOUNDS, CODE_INVALID_VALUE,
                                 shape_volume(check->launch->block), bounds, LIMIT_COUNT));
}

/* A cooperative launch checks its occupancy first, which is zero if one block does not fit. */
static int block_error(const Check *check, int usual)
{
    return check->launch->cooperative ? CODE_COOPERATIVE_TOO_LARGE : usual;
}

static void require_within_optin(const Check *check, int error)
{
    const Launch *launch = check->launch;
    if (launch->optin_bytes >= 0)
        require(check, at_launch(CAUSE_SHARED_OPTIN, error, launch->dynamic_shared_bytes,
                                 launch->optin_bytes, LIMIT_COUNT));
}

/* Shared memory beyond what a block gets without opting in. */
static void check_large_shared(const Check *check)
{
    const Launch *launch = check->launch;
    int64_t asked = occupancy_shared_bytes(check->model, launch);
    int64_t plain = check->limit[LIMIT_BLOCK_SHARED];
    int error = block_error(check, CODE_INVALID_VALUE);
    /* Where a kernel loads with more static memory than that, it counts as opted in. */
    bool opted_in = launch->optin_bytes != UNKNOWN || launch->kernel.static_shared_bytes > plain;
    if (asked > check->limit[LIMIT_OPTIN_SHARED])
        add(check, against(check, LIMIT_OPTIN_SHARED, CAUSE_SHARED_MEMORY, error, asked));
    else if (asked > plain && opted_in)
        require_within_optin(check, error);
    else if (asked > plain)
        add(check, against(check, LIMIT_BLOCK_SHARED, CAUSE_SHARED_OPTIN, error, asked));
}

/* The attribute can also be set lower than that, which occupancy takes no notice of. */
static void check_small_shared(const Check *check)
{
    if (check->launch->optin_bytes >= 0 &&
        occupancy_shared_bytes(check->model, check->launch) <= check->limit[LIMIT_BLOCK_SHARED])
        require_within_optin(check, CODE_INVALID_VALUE);
}

static bool check_divides(const Check *check, int64_t cluster, int64_t grid)
{
    if (cluster != 0 && grid % cluster == 0)
        return true;
    add(check, at_launch(CAUSE_CLUSTER, CODE_INVALID_CLUSTER_SIZE, grid, cluster, LIMIT_COUNT));
    return false;
}

static void require_cluster_size(const Check *check, Limit source, int error)
{
    Violation size = against(check, source, CAUSE_CLUSTER, error,
                             shape_volume(launch_effective_cluster(check->launch)));
    if (size.limit == UNKNOWN) {
        size.limit = check->limit[LIMIT_CLUSTER];
        size.certainty = CERTAINTY_LIKELY;
    }
    require(check, size);

    /* A MIG instance may have too few SMs in one group for the documented size. */
    size.certainty = CERTAINTY_POSSIBLE;
    if (check->model->mig && size.asked > 1 && size.asked <= size.limit)
        add(check, size);
}

static bool may_exceed_portable(const Check *check)
{
    return check->launch->nonportable && check->limit[LIMIT_CLUSTER] > 0;
}

static void check_cluster(const Check *check)
{
    const Launch *launch = check->launch;
    if (!launch_has_cluster(launch))
        return;
    Shape cluster = launch_effective_cluster(launch);
    if (!may_exceed_portable(check))
        require_cluster_size(check, LIMIT_CLUSTER, CODE_INVALID_CLUSTER_SIZE);
    if (check_divides(check, cluster.x, launch->grid.x) &&
        check_divides(check, cluster.y, launch->grid.y))
        check_divides(check, cluster.z, launch->grid.z);
}

/* The chip's own limit is met only when the cluster is placed, after every other check. */
static void check_nonportable_cluster(const Check *check)
{
    if (launch_has_cluster(check->launch) && may_exceed_portable(check))
        require_cluster_size(check, LIMIT_NONPORTABLE_CLUSTER,
                             block_error(check, CODE_INVALID_CLUSTER_SIZE));
}

static void check_registers(const Check *check)
{
    int64_t threads = shape_volume(check->launch->block);
    int64_t largest = occupancy_threads_for_regs(check->model, check->launch->kernel.regs);
    if (largest < check->limit[LIMIT_BLOCK_THREADS])
        require(check, at_launch(CAUSE_REGISTERS, block_error(check, CODE_OUT_OF_RESOURCES),
                                 threads, largest, LIMIT_BLOCK_REGS));
}

static void check_cooperative(const Check *check)
{
    const Launch *launch = check->launch;
    int64_t sms = check->limit[LIMIT_SM_COUNT];
    Violation violation = against(check, LIMIT_COOPERATIVE, CAUSE_COOPERATIVE,
                                  CODE_COOPERATIVE_TOO_LARGE, shape_volume(launch->grid));
    if (violation.limit == 0) {
        add(check, violation);
        return;
    }
    int64_t per_sm = occupancy_of(check->model, launch).blocks;
    if (per_sm == 0 || sms == UNKNOWN)
        return;
    violation.source = LIMIT_SM_BLOCKS;
    violation.limit = number_multiply(per_sm, sms);
    if (violation.asked > violation.limit || !launch_has_cluster(launch)) {
        require(check, violation);
        return;
    }
    /* How clusters pack onto a particular chip is not documented, and loses a few more. */
    violation.limit = number_min(per_sm, CLUSTERED_BLOCKS_PER_SM) * sms;
    violation.certainty = violation.asked > violation.limit ? CERTAINTY_LIKELY : CERTAINTY_POSSIBLE;
    add(check, violation);
}

int64_t rules_reservation_bytes(const Model *model, const Launch *launch)
{
    int64_t growth = number_max(launch->kernel.local_bytes - model->stack_bytes, 0);
    return number_multiply(growth, number_max(model_resident_threads(model), 0));
}

static void check_frame(const Check *check)
{
    int64_t bytes = check->launch->kernel.local_bytes;
    if (bytes > 0)
        require_deviant(check, DEVIANT_LOCAL,
                        against(check, LIMIT_LOCAL, CAUSE_LOCAL_MEMORY, CODE_INVALID_VALUE, bytes));
}

static void check_reservation(const Check *check)
{
    const Model *model = check->model;
    const Launch *launch = check->launch;
    int64_t room = number_or(launch->free_memory_bytes, model->free_memory_bytes);
    int64_t reserved = rules_reservation_bytes(model, launch);
    if (model->by_the_book || room == UNKNOWN || reserved == 0 ||
        reserved <= room - MEMORY_MARGIN_BYTES)
        return;
    Violation violation =
        at_launch(CAUSE_LOCAL_MEMORY, CODE_OUT_OF_MEMORY, reserved, room, LIMIT_COUNT);
    /* Unless the launch pins the free memory, another job may have given some back. */
    int64_t most = number_or(launch->free_memory_bytes, number_or(model->total_memory_bytes, room));
    if (reserved <= number_add(most, MEMORY_MARGIN_BYTES))
        violation.certainty = reserved > room ? CERTAINTY_LIKELY : CERTAINTY_POSSIBLE;
    add(check, violation);
}

void rules_check(const Model *model, const Launch *launch, Violations *violations)
{
    Check check = {model, model->limits.of, launch, violations};
    violations->count = 0;
    check_build(&check);
    check_optin(&check);
    check_shape(&check);
    check_bounds(&check);
    check_cluster(&check);
    check_large_shared(&check);
    if (launch->cooperative) {
        check_registers(&check);
        check_nonportable_cluster(&check);
        check_cooperative(&check);
        check_small_shared(&check);
        check_frame(&check);
        check_reservation(&check);
    } else {
        check_small_shared(&check);
        check_frame(&check);
        check_registers(&check);
        check_reservation(&check);
        check_nonportable_cluster(&check);
    }
}

bool rules_can_judge(const Model *model, const Launch *launch)
{
    const int64_t *limit = model->limits.of;
    bool counts_blocks = launch->cooperative && limit[LIMIT_COOPERATIVE] != 0;
    bool counts_stacks =
        launch->free_memory_bytes != UNKNOWN && launch->kernel.local_bytes > model->stack_bytes;
    return limit[LIMIT_SM_COUNT] != UNKNOWN || !(counts_blocks || counts_stacks);
}
