#include "gpu/group.h"

#include "base/memory.h"
#include "gpu/query.h"
#include "gpu/submit.h"
#include "launch/codes.h"

static const Kernel *kernel_of(const Group *group, const Job *job)
{
    return &group->context->kernels[job->slot];
}

static bool settle_all(const Group *group, Cell cell)
{
    for (size_t i = 0; i < group->count; i++)
        group->jobs[i].cell = cell;
    return false;
}

static int set_attributes(const Kernel *kernel, const Launch *launch, int dynamic_bytes,
                          bool nonportable)
{
    int status = 0;
    if (launch->optin_bytes != UNKNOWN)
        status = api_set_attribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                   dynamic_bytes);
    if (launch->nonportable && !status)
        status = api_set_attribute(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                                   nonportable);
    return status;
}

bool group_configure(const Group *group)
{
    Context *context = group->context;
    const Launch *launch = &group->jobs->launch;
    const Kernel *kernel = kernel_of(group, group->jobs);
    context->channel->current_job = (size_t)(group->jobs - context->channel->jobs);
    context_beat(context);
    if (!context_leave_free(context, launch->free_memory_bytes))
        return settle_all(group, cell_skipped(REMARK_NO_MEMORY));

    int64_t optin_bytes = launch->optin_bytes;
    if (optin_bytes == OPTIN_MAX) {
        const int64_t *reported = context->device.reported.of;
        optin_bytes = number_or(reported[LIMIT_OPTIN_SHARED], reported[LIMIT_BLOCK_SHARED]) -
                      kernel->measures.static_shared_bytes;
    }
    int status = set_attributes(kernel, launch, (int)optin_bytes, true);
    return !status || settle_all(group, cell_failed(OUTCOME_REJECTED, STAGE_CONFIGURE, status));
}

static bool survives(const Group *group, CUresult status)
{
    group->context->channel->sticky_error = status;
    return status == CUDA_SUCCESS;
}

static bool launch_and_check(const Group *group)
{
    Context *context = group->context;
    size_t first = (size_t)(group->jobs - context->channel->jobs);
    CUdeviceptr reports = context->device_reports + first * sizeof(Report);
    size_t bytes = group->count * sizeof(Report);
    if (!survives(group, driver.cuMemsetD8(reports, 0, bytes)) ||
        !survives(group, driver.cuCtxSynchronize()))
        return false;
    context->serial++;
    submit_jobs(context, group->jobs, group->count);
    if (!survives(group, driver.cuCtxSynchronize()) ||
        !survives(group, driver.cuMemcpyDtoH(&context->reports[first], reports, bytes)))
        return false;
    FOR_EACH (job, group->jobs, group->count)
        if (job->cell.outcome == OUTCOME_PASS)
            job->cell = submit_judge(context, job);
    return true;
}

/* A graph node checks the shape but not the registers, and the smallest grid checks the rest. */
static bool check_without_running(const Group *group)
{
    Job *job = group->jobs;
    job->cell = submit_as_graph_node(group->context, job);
    if (job->cell.outcome != OUTCOME_ACCEPTED)
        return survives(group, driver.cuCtxSynchronize());

    Shape grid = job->launch.grid;
    job->launch.grid = launch_smallest_grid(&job->launch);
    bool alive = launch_and_check(group);
    job->launch.grid = grid;
    if (job->cell.outcome == OUTCOME_PASS)
        job->cell = (Cell){.outcome = OUTCOME_ACCEPTED, .remark = REMARK_GRAPH};
    return alive;
}

bool group_attempt(const Group *group)
{
    return group->jobs->too_long ? check_without_running(group) : launch_and_check(group);
}

/* A launch that grows the stack leaves it grown. One that cannot has already freed the old stack,
 * yet leaves the limit as it was, and only a change of limit has it allocated again. */
static int restore_stack(const Context *context, Cell cell)
{
    size_t bytes = (size_t)context->device.stack_bytes;
    int status = cell.error == CODE_OUT_OF_MEMORY
                     ? (int)driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes / 2)
                     : 0;
    if (!status && query_stack_bytes() != (int64_t)bytes)
        status = driver.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes);
    return status;
}

bool group_finish(const Group *group)
{
    Context *context = group->context;
    const Kernel *kernel = kernel_of(group, group->jobs);
    FOR_EACH (job, group->jobs, group->count)
        job->done = true;

    int status = set_attributes(kernel, &group->jobs->launch,
                                (int)kernel->measures.max_dynamic_shared_bytes, false);
    if (!status && kernel->measures.local_bytes > 0)
        status = restore_stack(context, group->jobs->cell);
    context->channel->spoiled = status != 0;
    return !status;
}

static bool runs_alone(const Context *context, const Job *job)
{
    return job->alone || context->channel->careful ||
           context->kernels[job->slot].measures.local_bytes > 0;
}

static bool can_join(const Context *context, const Job *first, const Job *job)
{
    const Launch *launch = &job->launch;
    bool has_settings = launch->optin_bytes != UNKNOWN || launch->nonportable;
    return !job->done && !runs_alone(context, job) &&
           launch->optin_bytes == first->launch.optin_bytes &&
           launch->nonportable == first->launch.nonportable &&
           (!has_settings || job->slot == first->slot);
}

bool groups_run(Context *context)
{
    Job *end = context->channel->jobs + context->channel->job_count;
    for (Job *job = context->channel->jobs; job < end && !context->channel->stopping; job++) {
        if (job->done)
            continue;
        Group group = {context, job, 1};
        while (!runs_alone(context, job) && job + group.count < end &&
               can_join(context, job, job + group.count))
            group.count++;
        if ((group_configure(&group) && !group_attempt(&group)) || !group_finish(&group))
            return false;
    }
    return context_leave_free(context, UNKNOWN);
}
