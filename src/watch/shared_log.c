#include "watch/shared_log.h"

#include "base/clock.h"
#include "base/version.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define VARIABLE "SHMOO_WATCH"

enum {
    REPORT_WAIT_MS = 2000,
    REPORT_POLL_US = 100
};

static SharedLog *attach(int id)
{
    void *address = shmat(id, NULL, 0);
    if ((intptr_t)address == -1)
        return NULL;
    /* It is large, mostly untouched, and no part of the program. */
    madvise(address, sizeof(SharedLog), MADV_DONTDUMP);
    return address;
}

SharedLog *shared_log_create(Error *error)
{
    int id = shmget(IPC_PRIVATE, sizeof(SharedLog), SHM_NORESERVE | 0600);
    SharedLog *shared = id < 0 ? NULL : attach(id);
    if (!shared)
        error_set(error, ERROR_UNAVAILABLE, "cannot make shared memory: %s", strerror(errno));
    /* Linux lets others attach until the last one has left. */
    shmctl(id, IPC_RMID, NULL);
    if (!shared)
        return NULL;
    SET_TEXT(shared->stamp, phrase("%d:%lx:" SHMOO_VERSION, id, clock_now_ns()).text);
    sem_init(&shared->new_event, true, 0);
    return shared;
}

void shared_log_announce(const SharedLog *shared)
{
    setenv(VARIABLE, shared->stamp, 1);
}

SharedLog *shared_log_join(void)
{
    const char *stamp = getenv(VARIABLE);
    const char *version = stamp ? strrchr(stamp, ':') : NULL;
    if (!version || !text_equal(version + 1, SHMOO_VERSION))
        return NULL;
    /* The environment may have come from another host, where the number means something else. */
    int id = (int)strtol(stamp, NULL, 10);
    struct shmid_ds status;
    bool fits = shmctl(id, IPC_STAT, &status) == 0 && status.shm_segsz == sizeof(SharedLog);
    SharedLog *shared = fits ? attach(id) : NULL;
    if (!shared || strncmp(shared->stamp, stamp, sizeof shared->stamp) == 0)
        return shared;
    shmdt(shared);
    return NULL;
}

void shared_log_count(SharedLog *shared, Action action, int error, bool truncated)
{
    if (action_is_launch(action))
        shared->launches++;
    if (error && action_is_launch(action))
        shared->failed_launches++;
    else if (error)
        shared->failed_other_calls++;
    else if (truncated)
        shared->truncations++;
}

size_t shared_log_event_count(const SharedLog *shared)
{
    size_t claimed = shared->claimed;
    return claimed < SHARED_LOG_EVENT_LIMIT ? claimed : SHARED_LOG_EVENT_LIMIT;
}

size_t shared_log_success_count(const SharedLog *shared)
{
    return (size_t)number_min((int64_t)shared->success_count, SHARED_LOG_SUCCESS_LIMIT);
}

bool shared_log_repeat(SharedLog *shared, uint64_t key)
{
    for (size_t i = shared_log_event_count(shared); i-- > 0;) {
        if (shared->keys[i] == key && shared->counts[i] > 0) {
            shared->counts[i]++;
            return true;
        }
    }
    return false;
}

Event *shared_log_claim(SharedLog *shared)
{
    size_t index = shared->claimed++;
    if (index < SHARED_LOG_EVENT_LIMIT)
        return &shared->events[index];
    shared->unlisted++;
    return NULL;
}

void shared_log_publish(SharedLog *shared, const Event *event, uint64_t key)
{
    shared->keys[event - shared->events] = key;
    shared->counts[event - shared->events] = 1;
    sem_post(&shared->new_event);
}

void shared_log_await_report(SharedLog *shared, const Event *event)
{
    int64_t deadline_ms = clock_now_ms() + REPORT_WAIT_MS;
    while (!shared->reported[event - shared->events] && !shared->reporter_is_late) {
        usleep(REPORT_POLL_US);
        if (clock_now_ms() > deadline_ms)
            shared->reporter_is_late = true;
    }
}

void shared_log_mark_reported(SharedLog *shared, const Event *event)
{
    shared->reported[event - shared->events] = true;
    shared->reporter_is_late = false;
}

/* Two processes may enter the same launch at the same time. Their tallies then stay apart. */
LaunchTally *shared_log_enter_success(SharedLog *shared, const Success *success, uint64_t key)
{
    size_t known = shared_log_success_count(shared);
    FOR_EACH (tally, shared->tallies, known)
        if (tally->key == key)
            return tally;
    size_t index = shared->success_count++;
    if (index >= SHARED_LOG_SUCCESS_LIMIT)
        return NULL;
    shared->successes[index] = *success;
    shared->tallies[index].key = key;
    return &shared->tallies[index];
}

void launch_tally_add(LaunchTally *tally, Shape grid)
{
    const int64_t sides[] = {grid.x, grid.y, grid.z};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        for (long long held = tally->largest_grid[i]; held < sides[i];)
            atomic_compare_exchange_weak(&tally->largest_grid[i], &held, sides[i]);
    tally->count++;
}

void shared_log_note_unwatched(SharedLog *shared, const char *text)
{
    if (shared->unwatched_count++ == 0)
        SET_TEXT(shared->unwatched_reason, text);
}
