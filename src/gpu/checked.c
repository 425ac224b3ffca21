#include "gpu/group.h"

bool checked_call(const JobGroup *group, Stage stage, int status)
{
    group->jobs->cell =
        status ? cell_failed(OUTCOME_REJECTED, stage, status) : (Cell){OUTCOME_PASS};
    return status == 0;
}

bool checked_launch(const JobGroup *group, const Launch *launch, uint32_t seed, void *result,
                    size_t bytes)
{
    Context *context = group->context;
    CUdeviceptr buffer;
    if (!checked_call(group, STAGE_CONFIGURE, driver.cuMemAlloc(&buffer, bytes)))
        return true;
    bool alive = context_survives(context, driver.cuMemsetD8(buffer, 0, bytes)) &&
                 context_survives(context, driver.cuCtxSynchronize());
    if (alive && checked_call(group, STAGE_LAUNCH,
                              submit_launch(&context->kernels[group->jobs->slot], launch,
                                            context->lanes, context->lanes->stream, buffer, seed)))
        alive = context_survives(context, driver.cuCtxSynchronize()) &&
                context_survives(context, driver.cuMemcpyDtoH(result, buffer, bytes));
    driver.cuMemFree(buffer);
    return alive;
}

bool checked_compare(const JobGroup *group, int64_t expected, int64_t got, const char *format, ...)
{
    Job *job = group->jobs;
    if (job->cell.outcome != OUTCOME_PASS)
        return false;
    Channel *channel = group->context->channel;
    Readback *readback = &channel->readbacks[job - channel->jobs];
    *readback = (Readback){expected, got};
    va_list arguments;
    va_start(arguments, format);
    text_fit(readback->detail, sizeof readback->detail, format, arguments);
    va_end(arguments);
    if (got != expected)
        job->cell = cell_failed(OUTCOME_WRONG, STAGE_RUN, 0);
    return got == expected;
}
