#include "gpu/residency.h"

#include "base/memory.h"
#include "gpu/submit.h"
#include "model/occupancy.h"

enum {
    /* Every block that fits has started by then, unless another job's turn came between. */
    FIRST_WAIT_CYCLES = 12000,
    LONGEST_WAIT_CYCLES = 64 * FIRST_WAIT_CYCLES,
    SPARE_BLOCKS = 2, /* for each SM beyond the promise, so that more than that would show */
    CLUSTER_WAVES = 16,
    MOST_BLOCKS_PER_SM = 512
};

/* One job's count, which may take several tries. */
typedef struct {
    Job *job;
    int64_t promised_blocks;
    int64_t blocks_per_sm; /* that the grid has */
    uint32_t wait_cycles;
} Count;

static bool is_clustered(const Job *job)
{
    Launch run = launch_as_run(&job->launch);
    return shape_volume(launch_effective_cluster(&run)) > 1;
}

static int64_t sm_count(const Context *context)
{
    return number_or(context->device.reported.of[LIMIT_SM_COUNT], COUNTED_SMS);
}

static bool counts_per_sm(Quantity quantity)
{
    return quantity == QUANTITY_BLOCKS_PER_SM || quantity == QUANTITY_OCCUPANCY;
}

static Launch filling_launch(const Context *context, const Count *count)
{
    Launch launch = count->job->launch;
    Launch run = launch_as_run(&launch);
    int64_t blocks = count->blocks_per_sm * sm_count(context);
    if (context->channel->keeps_grid && !counts_per_sm(context->channel->quantity) &&
        shape_volume(run.grid) <= blocks)
        return launch;
    launch.cooperative = false;
    launch.grid = launch_smallest_grid(&launch);
    launch.grid.x *= number_divide_up(blocks, shape_volume(launch_effective_cluster(&run)));
    return launch;
}

/* Not every SM has a part in clusters, and a small grid is promised no more than it asks for. */
static double promise_for(const Context *context, const Count *count)
{
    const Job *job = count->job;
    Quantity quantity = context->channel->quantity;
    Launch run = launch_as_run(&job->launch);
    int64_t promise = UNKNOWN;
    if (counts_per_sm(quantity))
        return launch_sets_cluster(&run) || count->promised_blocks == UNKNOWN
                   ? NAN
                   : occupancy_as(quantity, &context->model, &job->launch, count->promised_blocks);
    if (quantity == QUANTITY_SMS_USED && !is_clustered(job))
        promise = context->device.reported.of[LIMIT_SM_COUNT];
    else if (quantity == QUANTITY_CLUSTERS && launch_sets_cluster(&run))
        promise = api_resident_clusters(&context->kernels[job->slot], &job->launch);
    return promise == UNKNOWN || context->channel->keeps_grid ? NAN : (double)promise;
}

/* Returns the most blocks that one SM had. */
static int64_t read_counts(const Context *context, const SmCounts *counts, Job *job)
{
    const Presence *least = NULL;
    int64_t most = 0;
    int64_t used = 0;
    FOR_EACH (sm, counts->sms, COUNTED_SMS) {
        used += sm->peak > 0;
        most = number_max(most, sm->peak);
        least = sm->peak > 0 && (!least || sm->peak < least->peak) ? sm : least;
    }
    Quantity quantity = context->channel->quantity;
    Sample *sample = &job->sample;
    sample->value = quantity == QUANTITY_CLUSTERS ? counts->whole_gpu.peak : (double)used;
    if (least && counts_per_sm(quantity)) {
        sample->value = occupancy_as(quantity, &context->model, &job->launch, least->peak);
        sample->spread = occupancy_as(quantity, &context->model, &job->launch, most - least->peak);
        sample->sm = most > least->peak ? (double)(least - counts->sms) : NAN;
    }
    if (!least)
        job->cell = cell_failed(OUTCOME_WRONG, STAGE_RUN, 0);
    return most;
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
    uint32_t company = context->channel->quantity == QUANTITY_CLUSTERS ? LARGEST_COMPANY : 0;
    for (size_t i = 0; i < *count; i++) {
        Job *job = counts[i].job;
        Launch launch = filling_launch(context, &counts[i]);
        int status =
            submit_launch(&context->kernels[job->slot], &launch, context->lanes,
                          context->lanes->stream, context->device_reports + i * sizeof(SmCounts),
                          counts_token(counts[i].wait_cycles, company));
        if (status)
            job->cell = cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, status);
    }
    if (!context_fetch_reports(context, 0, *count * sizeof(SmCounts)))
        return false;
    context_beat(context);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (cell_works(counts[i].job->cell) &&
            calls_for_more(&counts[i], read_counts(context, &context->counts[i], counts[i].job)))
            counts[kept++] = counts[i];
    *count = kept;
    return true;
}

static Count begin_count(const Context *context, Job *job)
{
    int64_t promised = api_blocks_per_sm(&context->kernels[job->slot], &job->launch);
    Count count = {job, promised,
                   number_min(number_max(promised, 1), MOST_BLOCKS_PER_SM) + SPARE_BLOCKS,
                   FIRST_WAIT_CYCLES};
    job->sample = NO_SAMPLE;
    job->sample.reported = promise_for(context, &count);
    /* With no promise to fall short of, the first try must be patient. */
    if (isnan(job->sample.reported) || job->launch.carveout_percent != UNKNOWN)
        count.wait_cycles *= 8;
    /* Which SMs take part in clusters differs from wave to wave. */
    if (context->channel->quantity == QUANTITY_SMS_USED && is_clustered(job))
        count.blocks_per_sm *= CLUSTER_WAVES;
    return count;
}

bool residency_measure(const Group *group)
{
    for (size_t first = 0; first < group->count; first += COUNTS_AT_ONCE) {
        Count counts[COUNTS_AT_ONCE];
        size_t count = 0;
        for (; count < COUNTS_AT_ONCE && first + count < group->count; count++)
            counts[count] = begin_count(group->context, &group->jobs[first + count]);
        while (count > 0)
            if (!try_counts(group->context, counts, &count))
                return false;
    }
    return true;
}
