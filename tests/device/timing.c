/* Time: launch calls take a fixed time, and a kernel that only waits holds its stream back. */
#include "tests/device/device.h"

#include <stdlib.h>
#include <time.h>

typedef struct {
    int64_t ready_ns, gpu_ns;
} Event;

static Event events[2];
static size_t event_count;
static int64_t gate_end_ns, gpu_ns;
static long queued;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void timing_spend(long nanoseconds)
{
    for (int64_t end = now_ns() + nanoseconds; now_ns() < end;)
        ;
}

/* Sweeps make no events, and so stay fast. */
void timing_launch(uint32_t token)
{
    if (event_count == 0)
        return;
    bool is_gate = !(token & 0xfff);
    gpu_ns += settings.queued_ns * 1980 / settings.clock_mhz;
    if (is_gate)
        gate_end_ns = now_ns() + token / 3;
    if (settings.blocks || (!is_gate && queued++ == settings.queue_depth))
        timing_spend(gate_end_ns - now_ns());
    timing_spend(settings.submit_ns);
}

void timing_drain(void)
{
    gate_end_ns = queued = 0;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return cuCtxSynchronize();
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = (CUevent)&events[event_count++ % 2];
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    *(Event *)event = (Event){gate_end_ns, gpu_ns};
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event)
{
    return now_ns() < ((Event *)event)->ready_ns ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start,
                            CUevent end); /* NOLINT(readability-redundant-declaration) */
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = (float)(((Event *)end)->gpu_ns - ((Event *)start)->gpu_ns) / 1e6F;
    return CUDA_SUCCESS;
}
