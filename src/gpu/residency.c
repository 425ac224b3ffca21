/* Counting the blocks that are on each SM at once. */
#include "gpu/group.h"

#include "model/occupancy.h"

enum {
    /* Every block that fits has started by then, unless another job's turn came between. */
    FIRST_WAIT_CYCLES = 12000,
    LONGEST_WAIT_CYCLES = 64 * FIRST_WAIT_CYCLES,
    SPARE_BLOCKS = 2, /* for each SM beyond the promise, so that more than that would show */
    MOST_BLOCKS_PER_SM = 512
};

typedef struct CountMethod CountMethod;

/* One job's count, which may take several tries. */
typedef struct {
    const CountMethod *method;
    Job *job;
    int64_t promised_blocks;
    int64_t blocks_per_sm; /* that the grid has */
    uint32_t wait_cycles;
} Count;

/* What one try saw. */
typedef struct {
    int64_t sms_used, clusters;
    int64_t least, most; /* blocks on one SM, of those that were used */
    int64_t emptiest_sm;
} Residents;

/* How one quantity follows from the count of blocks. */
struct CountMethod {
    int64_t (*promise)(const Context *context, const Count *count); /* UNKNOWN if there is none */
    void (*read)(const Residents *seen, Sample *sample);
    bool is_per_sm;        /* so it needs a grid that fills the GPU, whichever grid was given */
    bool counts_clusters;  /* on the whole GPU */
    int64_t cluster_waves; /* if set, a launch in clusters needs a grid of so many waves */
};

static bool is_clustered(const Job *job)
{
    Launch run = launch_as_run(&job->launch);
    return shape_volume(launch_effective_cluster(&run)) > 1;
}

static int64_t sm_count(const Context *context)
{
    return number_or(context->device.reported.of[LIMIT_SM_COUNT], COUNTED_SMS);
}

static Launch filling_launch(const Context *context, const Count *count)
{
    Launch launch = count->job->launch;
    Launch run = launch_as_run(&launch);
    int64_t blocks = count->blocks_per_sm * sm_count(context);
    if (context->channel->keeps_grid && !count->method->is_per_sm &&
        shape_volume(run.grid) <= blocks)
        return launch;
    launch.cooperative = false;
    launch.grid = launch_smallest_grid(&launch);
    launch.grid.x *= number_divide_up(blocks, shape_volume(launch_effective_cluster(&run)));
    return launch;
}

/* Returns the most blocks that one SM had. */
static int64_t read_counts(const SmCounts *counts, const Count *count)
{
    Residents seen = {.clusters = counts->whole_gpu.peak};
    FOR_EACH (sm, counts->sms, COUNTED_SMS) {
        if (sm->peak == 0)
            continue;
        if (seen.sms_used++ == 0 || sm->peak < seen.least) {
            seen.least = sm->peak;
            seen.emptiest_sm = sm - counts->sms;
        }
        seen.most = number_max(seen.most, sm->peak);
    }
    count->method->read(&seen, &count->job->sample);
    if (seen.sms_used == 0)
        count->job->cell = cell_failed(OUTCOME_WRONG, STAGE_RUN, 0);
    return seen.most;
}

/* A short wait can only miss blocks, and a small grid can only run out of them. */
static bool calls_for_more(Count *count, int64_t most)
{
    const Sample *sample = &count->job->sample;
    if (most >= count->blocks_per_sm && sample->spread == 0 &&
        count->blocks_per_sm < MOST_BLOCKS_PER_SM) {
        count->blocks_per_sm *= 2;
        return true;
    }
    bool in_doubt = sample_falls_short(*sample) || sample->spread > 0;
    count->wait_cycles *= in_doubt ? 8 : 1;
    return in_doubt && count->wait_cycles <= LONGEST_WAIT_CYCLES;
}

/* They run one after another in a stream, each with the GPU to itself. Keeps those to try again. */
static bool try_counts(Context *context, Count *counts, size_t *count)
{
    if (!context_clear_reports(context, 0, *count * sizeof(SmCounts)))
        return false;
    uint32_t concurrent_count = counts->method->counts_clusters ? MOST_CONCURRENT : 0;
    for (size_t i = 0; i < *count; i++) {
        Job *job = counts[i].job;
        Launch launch = filling_launch(context, &counts[i]);
        int status =
            submit_launch(&context->kernels[job->slot], &launch, context->lanes,
                          context->lanes->stream, context->device_reports + i * sizeof(SmCounts),
                          counts_token(counts[i].wait_cycles, concurrent_count));
        if (status)
            job->cell = cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, status);
    }
    if (!context_fetch_reports(context, 0, *count * sizeof(SmCounts)))
        return false;
    context_beat(context);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (cell_works(counts[i].job->cell) &&
            calls_for_more(&counts[i], read_counts(&context->counts[i], &counts[i])))
            counts[kept++] = counts[i];
    *count = kept;
    return true;
}

static Count begin_count(const Context *context, const CountMethod *method, Job *job)
{
    int64_t promised = api_blocks_per_sm(&context->kernels[job->slot], &job->launch);
    Count count = {method, job, promised,
                   number_min(number_max(promised, 1), MOST_BLOCKS_PER_SM) + SPARE_BLOCKS,
                   FIRST_WAIT_CYCLES};
    int64_t promise = method->promise(context, &count);
    /* A grid that the user gave may not fill the GPU, so then no total is expected. */
    bool has_promise = promise != UNKNOWN && (method->is_per_sm || !context->channel->keeps_grid);
    job->sample = NO_SAMPLE;
    job->sample.reported = has_promise ? (double)promise : NAN;
    /* Without an expected count a low one would go unnoticed, so the first try waits long. */
    if (!has_promise || job->launch.carveout_percent != UNKNOWN)
        count.wait_cycles *= 8;
    if (method->cluster_waves && is_clustered(job))
        count.blocks_per_sm *= method->cluster_waves;
    return count;
}

static bool count_by(const CountMethod *method, const JobGroup *group)
{
    for (size_t first = 0; first < group->count; first += COUNTS_AT_ONCE) {
        Count counts[COUNTS_AT_ONCE];
        size_t count = 0;
        for (; count < COUNTS_AT_ONCE && first + count < group->count; count++)
            counts[count] = begin_count(group->context, method, &group->jobs[first + count]);
        while (count > 0)
            if (!try_counts(group->context, counts, &count))
                return false;
    }
    return true;
}

static bool sets_cluster(const Job *job)
{
    Launch run = launch_as_run(&job->launch);
    return launch_sets_cluster(&run);
}

/* The occupancy API knows nothing of clusters. */
static int64_t promise_blocks(const Context *context UNUSED, const Count *count)
{
    return sets_cluster(count->job) ? UNKNOWN : count->promised_blocks;
}

static void read_blocks(const Residents *seen, Sample *sample)
{
    sample->value = (double)seen->least;
    sample->spread = (double)(seen->most - seen->least);
    sample->sm = seen->most > seen->least ? (double)seen->emptiest_sm : NAN;
}

static bool measure_blocks(const JobGroup *group)
{
    return count_by(&(CountMethod){promise_blocks, read_blocks, .is_per_sm = true}, group);
}

static double predict_blocks(const Model *model, const Launch *launch)
{
    return (double)occupancy_expected(model, launch).blocks;
}

QUANTITY(100, "blocks-per-sm", "resident blocks per SM", "blocks", QUANTITY_RESIDENCY,
         measure_blocks, predict_blocks, .counts_blocks = true);

static bool measure_occupancy(const JobGroup *group)
{
    const Context *context = group->context;
    bool alive = measure_blocks(group);
    FOR_EACH (job, group->jobs, group->count) {
        double *figures[] = {&job->sample.value, &job->sample.spread, &job->sample.reported};
        FOR_EACH (blocks, figures, COUNT_OF(figures))
            if (!isnan(**blocks))
                **blocks = quantity_round(
                    context->channel->quantity,
                    occupancy_percent(&context->model, &job->launch, (int64_t)(**blocks)));
    }
    return alive;
}

static double predict_occupancy(const Model *model, const Launch *launch)
{
    return occupancy_percent(model, launch, occupancy_expected(model, launch).blocks);
}

QUANTITY(110, "occupancy", "occupancy (%)", "percent", QUANTITY_RESIDENCY, measure_occupancy,
         predict_occupancy, .decimals = 1, .counts_blocks = true);

/* Not every SM has a part in clusters. */
static int64_t promise_sms(const Context *context, const Count *count)
{
    return is_clustered(count->job) ? UNKNOWN : context->device.reported.of[LIMIT_SM_COUNT];
}

static void read_sms(const Residents *seen, Sample *sample)
{
    sample->value = (double)seen->sms_used;
}

/* Which SMs take part in clusters differs from wave to wave. */
static bool measure_sms(const JobGroup *group)
{
    return count_by(&(CountMethod){promise_sms, read_sms, .cluster_waves = 16}, group);
}

QUANTITY(120, "sms-used", "SMs used", "SMs", QUANTITY_RESIDENCY, measure_sms, .counts_blocks = true,
         .is_bound_in_clusters = true);

static int64_t promise_clusters(const Context *context, const Count *count)
{
    const Job *job = count->job;
    return sets_cluster(job) ? api_resident_clusters(&context->kernels[job->slot], &job->launch)
                             : UNKNOWN;
}

static void read_clusters(const Residents *seen, Sample *sample)
{
    sample->value = (double)seen->clusters;
}

static bool measure_clusters(const JobGroup *group)
{
    return count_by(&(CountMethod){promise_clusters, read_clusters, .counts_clusters = true},
                    group);
}

QUANTITY(130, "resident-clusters", "resident clusters", "clusters", QUANTITY_RESIDENCY,
         measure_clusters, .counts_blocks = true);
