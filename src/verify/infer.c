#include "verify/infer.h"

#include "launch/codes.h"
#include "model/documented.h"
#include "model/occupancy.h"
#include "model/predict.h"

enum {
    LARGEST_UNIT = 4096,
    LARGEST_GRANULARITY = 16,
    MOST_STEPS = 32,
    MOST_RESERVED_BYTES = 8 * KIB
};

/* One row of the staircase. */
typedef struct {
    int64_t regs;
    int64_t largest_block;
    bool by_registers; /* one thread more ran out of resources, and not into another limit */
} Step;

static size_t read_staircase(const Sweep *plane, Step **steps)
{
    size_t count = 0;
    size_t width = sweep_extent(plane, 0);
    for (size_t row = 0; row < sweep_extent(plane, 1); row++) {
        size_t end = width;
        while (end > 0 && !cell_works(cell_runs_at(&plane->cells, row * width + end - 1)))
            end--;
        if (end == 0 || end == width)
            continue;
        Cell next = cell_runs_at(&plane->cells, row * width + end);
        if (next.outcome == OUTCOME_REJECTED)
            *ARRAY_PUSH(*steps, count) =
                (Step){range_value(&plane->ranges[1], row), range_value(&plane->ranges[0], end - 1),
                       next.error == CODE_OUT_OF_RESOURCES};
    }
    return count;
}

static bool fits(Model *model, Allocation allocation, const Step *steps, size_t count)
{
    model->limits.of[LIMIT_REG_UNIT] = allocation.unit;
    model->limits.of[LIMIT_WARP_GRANULARITY] = allocation.granularity;
    model->limits.of[LIMIT_BLOCK_REGS] = allocation.per_block;
    FOR_EACH (step, steps, count) {
        int64_t largest = occupancy_threads_for_regs(model, step->regs);
        if (step->by_registers ? largest != step->largest_block : largest < step->largest_block)
            return false;
    }
    return true;
}

/* The register file is at least as large as the dearest block that ran, and that bound fits the
 * staircase if any size does. */
static int64_t least_register_file(Allocation allocation, const Step *steps, size_t count)
{
    int64_t least = 0;
    FOR_EACH (step, steps, count) {
        int64_t warps = number_round_up(number_divide_up(step->largest_block, WARP_THREADS),
                                        allocation.granularity);
        int64_t per_warp =
            number_round_up(number_multiply(step->regs, WARP_THREADS), allocation.unit);
        least = number_max(least, number_multiply(warps, per_warp));
    }
    return least;
}

static bool is_staircase(const Sweep *plane)
{
    return plane && plane->range_count == 2 && plane->ranges[0].axis == axis_find("threads") &&
           plane->ranges[1].axis == axis_find("regs");
}

size_t infer_allocation(const Results *results, Allocation *allocation)
{
    const Sweep *plane = results_find(results, PART_SWEEP, &(Label){"registers", "threads"});
    if (results->setup.predicted || !is_staircase(plane))
        return 0;
    AUTO_FREE Step *steps = NULL;
    size_t count = read_staircase(plane, &steps);
    Model model = model_for_setup(&results->setup);
    size_t solutions = 0;
    for (int64_t unit = WARP_THREADS; count > 0 && unit <= LARGEST_UNIT; unit *= 2) {
        for (int64_t granularity = 1; granularity <= LARGEST_GRANULARITY; granularity++) {
            Allocation candidate = {unit, granularity, 0};
            candidate.per_block = least_register_file(candidate, steps, count);
            if (fits(&model, candidate, steps, count) && solutions++ == 0)
                *allocation = candidate;
        }
    }
    return solutions;
}

/* Without the plane, one that has no value. */
static const Sweep *counted_plane(const Results *results, char *name)
{
    static const Sweep none;
    const Sweep *sweep = results_find(results, PART_SWEEP, &(Label){"residency", name});
    return sweep ? sweep : &none;
}

/* On the fullest SM, as a weak one is a finding of its own. UNKNOWN if it has no value. */
static int64_t blocks_at(const Sweep *sweep, size_t index)
{
    Sample sample = part_sample(sweep, index);
    return isnan(sample.value) ? UNKNOWN : (int64_t)(sample.value + fmax(sample.spread, 0));
}

/* Residency falls only where a block needs one more warp. */
static int64_t warp_size_of(const Sweep *by_threads)
{
    int64_t divisor = 0;
    for (size_t i = 1; i < sweep_size(by_threads); i++) {
        if (blocks_at(by_threads, i) == UNKNOWN ||
            blocks_at(by_threads, i) >= blocks_at(by_threads, i - 1))
            continue;
        for (int64_t other = sweep_launch(by_threads, i - 1).block.x; other > 0;) {
            int64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return divisor ? divisor : UNKNOWN;
}

/* For each resource of an SM, some cell of the plane uses all of it. */
static void take_largest_uses(const Sweep *by_regs, int64_t reg_unit, int64_t *limit)
{
    for (size_t i = 0; i < sweep_size(by_regs); i++) {
        int64_t blocks = blocks_at(by_regs, i);
        if (blocks <= 0)
            continue;
        Launch launch = sweep_launch(by_regs, i);
        int64_t warps = number_multiply(blocks, number_divide_up(launch.block.x, WARP_THREADS));
        int64_t per_warp = number_round_up(
            number_multiply(number_max(launch.kernel.regs, 0), WARP_THREADS), reg_unit);
        limit[LIMIT_SM_BLOCKS] = number_max(limit[LIMIT_SM_BLOCKS], blocks);
        limit[LIMIT_SM_THREADS] =
            number_max(limit[LIMIT_SM_THREADS], number_multiply(warps, WARP_THREADS));
        limit[LIMIT_SM_REGS] = number_max(limit[LIMIT_SM_REGS], number_multiply(warps, per_warp));
    }
}

/* The least size that holds every count and no block more, if each block also takes `reserved`. */
static int64_t shared_size_with(const Sweep *by_bytes, int64_t reserved)
{
    int64_t least = UNKNOWN;
    int64_t too_large = INT64_MAX;
    for (size_t i = 0; i < sweep_size(by_bytes); i++) {
        int64_t blocks = blocks_at(by_bytes, i);
        int64_t bytes = number_add(sweep_launch(by_bytes, i).dynamic_shared_bytes, reserved);
        if (blocks == UNKNOWN)
            return UNKNOWN;
        least = number_max(least, number_multiply(blocks, bytes));
        if (blocks < blocks_at(by_bytes, 0))
            too_large = number_min(too_large, number_multiply(blocks + 1, bytes));
    }
    return least < too_large && too_large < INT64_MAX ? least : UNKNOWN;
}

/* What an SM holds, from the blocks that were counted on it. Registers are charged in multiples of
 * `reg_unit`. */
static void infer_sm_limits(const Results *results, int64_t reg_unit, Limits *limits)
{
    int64_t *limit = limits->of;
    const Observation *sms = results_find(results, PART_OBSERVATION, &(Label){"residency", "sms"});
    if (sms && !isnan(part_sample(sms, 0).value))
        limit[LIMIT_SM_COUNT] = (int64_t)part_sample(sms, 0).value;
    limit[LIMIT_WARP_SIZE] = warp_size_of(counted_plane(results, "threads"));
    take_largest_uses(counted_plane(results, "regs"), reg_unit, limit);
    const Sweep *by_bytes = counted_plane(results, "bytes");
    for (int64_t reserved = 0; limit[LIMIT_SM_SHARED] == UNKNOWN && reserved <= MOST_RESERVED_BYTES;
         reserved += KIB)
        limit[LIMIT_SM_SHARED] = shared_size_with(by_bytes, reserved);
}

static const Part *find_part(const Results *results, PartKind kind, PartName name)
{
    return name.probe ? results_find(results, kind, &(Label){(char *)name.probe, (char *)name.name})
                      : NULL;
}

/* UNKNOWN unless a rejection marks the edge. */
static int64_t measured_edge(const Results *results, PartName name)
{
    const Edge *edge = find_part(results, PART_EDGE, name);
    if (!edge)
        return UNKNOWN;
    EdgeFinding finding = edge_finding(edge);
    bool marked = finding.state == EDGE_FOUND && finding.next->cell.outcome == OUTCOME_REJECTED;
    return marked && finding.last->value > 0 && finding.last->value <= UINT32_MAX
               ? finding.last->value
               : UNKNOWN;
}

static bool predicts_every_launch(const Model *model, const Part *part)
{
    for (Span span = {0}; part_next_span(part, &span);) {
        if (span.cell.outcome == OUTCOME_SKIPPED)
            continue;
        for (size_t i = span.first; i < span.first + span.count; i++) {
            Launch launch = part_launch(part, i);
            Sample sample = part_sample(part, i);
            if (cell_works(model_predict(model, &launch)) != cell_works(span.cell) ||
                (!isnan(sample.value) && sample.value + fmax(sample.spread, 0) !=
                                             quantity_predict(part->quantity, model, &launch)))
                return false;
        }
    }
    return true;
}

/* Keeps a figure that predicts the part, or else takes the largest multiple of `step` that does. */
static void fit_to_part(const Results *results, const Part *part, Limit limit, int64_t step,
                        Limits *limits)
{
    Setup setup = results->setup;
    setup.device.reported = *limits;
    Model model = model_for_setup(&setup);
    if (!part || predicts_every_launch(&model, part))
        return;
    for (model.limits.of[limit] = MOST_STEPS * step; model.limits.of[limit] > 0;
         model.limits.of[limit] -= step) {
        if (predicts_every_launch(&model, part)) {
            limits->of[limit] = model.limits.of[limit];
            return;
        }
    }
}

Limits infer_measured(const Results *results)
{
    Limits limits = limits_unknown();
    if (results->setup.predicted)
        return limits;
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        limits.of[limit] = measured_edge(results, limit_types[limit].edge);
    if (results->setup.route == ROUTE_JIT)
        limits.of[LIMIT_JIT_STATIC_SHARED] = measured_edge(results, (PartName){"shared", "static"});
    /* That edge is in rows of two threads. */
    int64_t rows = measured_edge(results, (PartName){"block", "threads"});
    if (rows != UNKNOWN)
        limits.of[LIMIT_BLOCK_THREADS] = number_max(2 * rows, limits.of[LIMIT_BLOCK_X]);

    Allocation allocation;
    if (infer_allocation(results, &allocation) > 0) {
        limits.of[LIMIT_REG_UNIT] = allocation.unit;
        limits.of[LIMIT_WARP_GRANULARITY] = allocation.granularity;
        limits.of[LIMIT_BLOCK_REGS] = allocation.per_block;
    }
    int64_t reg_unit =
        number_or(limits.of[LIMIT_REG_UNIT],
                  documented_nearest(results->setup.device.capability)->limits.of[LIMIT_REG_UNIT]);
    infer_sm_limits(results, reg_unit, &limits);
    FOR_EACH (value, limits.of, LIMIT_COUNT)
        *value = *value > 0 && *value <= UINT32_MAX ? *value : UNKNOWN;
    return limits;
}

/* What is inferred is the least that fits the launches. Where the driver's larger figure fits them
 * too, no launch tells the two apart. */
static void prefer_reported(const Results *results, Limits *limits)
{
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const Sweep *plane = find_part(results, PART_SWEEP, limit_types[limit].plane);
        int64_t reported = results->setup.device.reported.of[limit];
        if (!plane || reported <= limits->of[limit])
            continue;
        Setup setup = results->setup;
        setup.device.reported = *limits;
        setup.device.reported.of[limit] = reported;
        Model model = model_for_setup(&setup);
        if (predicts_every_launch(&model, plane))
            limits->of[limit] = reported;
    }
}

Limits infer_limits(const Results *results)
{
    Limits limits = results->setup.device.reported;
    if (results->setup.predicted)
        return limits;
    Limits measured = infer_measured(results);
    limits_overlay(&limits, &measured);
    /* Partitions decide how many blocks are resident, and not whether one launches. */
    fit_to_part(results, results_find(results, PART_SWEEP, &(Label){"cooperative", "regs"}),
                LIMIT_SM_PARTITIONS, 1, &limits);
    fit_to_part(results, results_find(results, PART_EDGE, &(Label){"declarations", "barriers-3"}),
                LIMIT_SM_BARRIERS, 8, &limits);
    prefer_reported(results, &limits);
    return limits;
}

/* No attribute gives a cluster's size, but the occupancy API does. */
static void take_reported_cluster(const Results *results, Limit limit, Limits *reported)
{
    const Edge *edge = find_part(results, PART_EDGE, limit_types[limit].edge);
    if (edge && edge->reported > 0 && edge->reported <= UINT32_MAX)
        reported->of[limit] = edge->reported;
}

Model infer_judge(const Results *results)
{
    Setup setup = results->setup;
    take_reported_cluster(results, LIMIT_CLUSTER, &setup.device.reported);
    take_reported_cluster(results, LIMIT_NONPORTABLE_CLUSTER, &setup.device.reported);
    if (!documented_find(setup.device.capability))
        setup.device.reported = infer_limits(results);
    return model_for_setup(&setup);
}

static Cell with_cause(const void *judge, Launch launch, Cell cell)
{
    launch_round_up(&launch);
    if (cell.outcome == OUTCOME_REJECTED)
        cell.cause = (uint8_t)model_name_cause(judge, &launch, cell);
    return cell;
}

void infer_causes(Results *results)
{
    if (results->setup.predicted || results->part_count == 0 ||
        documented_find(results->setup.device.capability))
        return;
    Model judge = infer_judge(results);
    FOR_EACH (part, results->parts, results->part_count)
        part_revise(part, with_cause, &judge);
}
