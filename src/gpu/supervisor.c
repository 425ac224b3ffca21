#include "gpu/supervisor.h"

#include "base/memory.h"
#include "launch/codes.h"

enum {
    FAULT_LIMIT = 100 /* beyond this the GPU is broken, and each further cell costs a restart */
};

/* Loads the kernels of the open jobs, and closes those whose kernel cannot be had. */
static bool prepare(Supervisor *supervisor, size_t *open_jobs, Error *error)
{
    KernelCache *cache = &supervisor->cache;
    Channel *channel = supervisor->worker.channel;
    Job *end = channel->jobs + channel->job_count;
    FOR_EACH (entry, cache->entries, cache->count)
        entry->wanted = false;
    *open_jobs = 0;
    for (const Job *job = channel->jobs; job < end; job++) {
        if (!job->done) {
            cache->entries[job->slot].wanted = true;
            ++*open_jobs;
        }
    }
    bool needs_gate = channel->quantity && channel->quantity->needs_gate;
    if (needs_gate)
        cache->entries[channel->gate_slot].wanted = true;
    if (*open_jobs > 0 && !kernel_cache_prepare(cache, error))
        return false;
    for (Job *job = channel->jobs; job < end; job++) {
        const CachedKernel *lost =
            &cache->entries[needs_gate && cache->entries[channel->gate_slot].failed
                                ? channel->gate_slot
                                : job->slot];
        if (!job->done && lost->failed) {
            job->cell = lost->failure;
            job->done = true;
            --*open_jobs;
        }
    }
    return true;
}

static void blame(Job *job, Reply reply, int sticky_error)
{
    bool timed_out = reply == REPLY_HUNG || sticky_error == CODE_WATCHDOG;
    job->cell = cell_failed(timed_out ? OUTCOME_TIMEOUT : OUTCOME_CRASHED, STAGE_RUN, sticky_error);
    job->done = true;
}

bool supervisor_complete_jobs(Supervisor *supervisor, Request request, Error *error)
{
    Worker *worker = &supervisor->worker;
    Channel *channel = worker->channel;
    bool blamed = false;
    channel->careful = false;
    for (size_t open_jobs; prepare(supervisor, &open_jobs, error);) {
        channel->current_job = SIZE_MAX;
        Reply reply = open_jobs ? worker_call(worker, request, error) : REPLY_DONE;
        if (reply == REPLY_DONE && channel->careful && !blamed)
            backend_note(supervisor->cache.backend, "a measuring process crashed or hung once, but "
                                                    "its launches all ran when tried again");
        if (reply == REPLY_DONE || reply == REPLY_INTERRUPTED)
            return reply == REPLY_DONE;
        worker_stop(worker);
        if (channel->spoiled)
            continue;

        /* The first loss only says that one of many jobs is to blame, or none. */
        if (channel->careful && channel->current_job < channel->job_count &&
            !channel->jobs[channel->current_job].done) {
            blame(&channel->jobs[channel->current_job], reply, channel->sticky_error);
            blamed = true;
        }
        channel->careful = true;
        if (++supervisor->fault_count > FAULT_LIMIT)
            return FAIL_UNAVAILABLE(error, "stopped after %d crashes and hangs", FAULT_LIMIT);
    }
    return false;
}
