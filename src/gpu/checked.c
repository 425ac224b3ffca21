/* The steps of an experiment that checks what some work computed. */
#include "gpu/group.h"

__attribute__((format(printf, 4, 0))) static void
record(const JobGroup *group, int64_t expected, int64_t got, const char *format, va_list arguments)
{
    Channel *channel = group->context->channel;
    Readback *readback = &channel->readbacks[group->jobs - channel->jobs];
    *readback = (Readback){expected, got};
    text_fit(readback->detail, sizeof readback->detail, format, arguments);
}

bool checked_compare(const JobGroup *group, int64_t expected, int64_t got, const char *format, ...)
{
    if (!checked_passes(group))
        return false;
    va_list arguments;
    va_start(arguments, format);
    record(group, expected, got, format, arguments);
    va_end(arguments);
    if (got != expected)
        group->jobs->cell = cell_failed(OUTCOME_WRONG, STAGE_RUN, 0);
    return got == expected;
}

void checked_conclude(const JobGroup *group, Cell cell, const char *format, ...)
{
    if (!checked_passes(group))
        return;
    va_list arguments;
    va_start(arguments, format);
    record(group, 0, 0, format, arguments);
    va_end(arguments);
    group->jobs->cell = cell;
}

bool checked_call(const JobGroup *group, const char *name, int status)
{
    if (status)
        checked_conclude(group, cell_failed(OUTCOME_REJECTED, STAGE_CONFIGURE, status), "%s failed",
                         name);
    return checked_passes(group);
}

CUdeviceptr checked_allocate(const JobGroup *group, size_t bytes)
{
    Context *context = group->context;
    CUdeviceptr address = 0;
    if (CHECKED(group, cuMemAlloc, &address, bytes))
        *ARRAY_PUSH(context->buffers, context->buffer_count) = address;
    CHECKED(group, cuMemsetD8, address, 0, bytes);
    checked_wait(group);
    return address;
}

void checked_submit(const JobGroup *group, const Launch *launch, CUdeviceptr address, uint32_t seed)
{
    Context *context = group->context;
    if (!checked_passes(group))
        return;
    int status = submit_launch(&context->kernels[group->jobs->slot], launch, context->lanes,
                               context->lanes->stream, address, seed);
    if (status)
        checked_conclude(group, cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, status),
                         "the launch failed");
}

bool checked_wait(const JobGroup *group)
{
    context_beat(group->context);
    return checked_passes(group) &&
           checked_call(group, "cuCtxSynchronize", driver.cuCtxSynchronize());
}

bool checked_launch(const JobGroup *group, const Launch *launch, uint32_t seed, void *data,
                    size_t bytes)
{
    CUdeviceptr buffer = checked_allocate(group, bytes);
    CHECKED(group, cuMemcpyHtoD, buffer, data, bytes);
    checked_wait(group);
    checked_submit(group, launch, buffer, seed);
    return checked_wait(group) && CHECKED(group, cuMemcpyDtoH, data, buffer, bytes);
}

bool checked_run(const JobGroup *group, const Experiment *experiment)
{
    Context *context = group->context;
    group->jobs->cell = (Cell){OUTCOME_PASS};
    experiment->check(group);
    if (!context_survives(context, driver.cuCtxSynchronize()))
        return false;
    while (context->buffer_count > 0)
        driver.cuMemFree(context->buffers[--context->buffer_count]);
    return true;
}
