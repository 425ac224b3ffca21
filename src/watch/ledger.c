#include "watch/ledger.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/version.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define VARIABLE "SHMOO_WATCH"

enum {
    REPORT_WAIT_MS = 2000,
    REPORT_POLL_US = 100
};

static Ledger *attach(int id)
{
    void *address = shmat(id, NULL, 0);
    if ((intptr_t)address == -1)
        return NULL;
    /* It is large, mostly untouched, and no part of the program. */
    madvise(address, sizeof(Ledger), MADV_DONTDUMP);
    return address;
}

Ledger *ledger_create(Error *error)
{
    int id = shmget(IPC_PRIVATE, sizeof(Ledger), SHM_NORESERVE | 0600);
    Ledger *ledger = id < 0 ? NULL : attach(id);
    if (!ledger)
        error_set(error, ERROR_UNAVAILABLE, "cannot make shared memory: %s", strerror(errno));
    /* Linux lets others attach until the last one has left. */
    shmctl(id, IPC_RMID, NULL);
    if (!ledger)
        return NULL;
    SET_TEXT(ledger->stamp, phrase("%d:%lx:" SHMOO_VERSION, id, clock_now_ns()).text);
    sem_init(&ledger->news, true, 0);
    return ledger;
}

void ledger_announce(const Ledger *ledger)
{
    setenv(VARIABLE, ledger->stamp, 1);
}

Ledger *ledger_join(void)
{
    const char *stamp = getenv(VARIABLE);
    const char *version = stamp ? strrchr(stamp, ':') : NULL;
    if (!version || !text_equal(version + 1, SHMOO_VERSION))
        return NULL;
    /* The environment may have come from another host, where the number means something else. */
    int id = (int)strtol(stamp, NULL, 10);
    struct shmid_ds status;
    bool fits = shmctl(id, IPC_STAT, &status) == 0 && status.shm_segsz == sizeof(Ledger);
    Ledger *ledger = fits ? attach(id) : NULL;
    if (!ledger || strncmp(ledger->stamp, stamp, sizeof ledger->stamp) == 0)
        return ledger;
    shmdt(ledger);
    return NULL;
}

void ledger_count(Ledger *ledger, Act act, int error, bool truncated)
{
    if (act_is_launch(act))
        ledger->launches++;
    if (error && act_is_launch(act))
        ledger->failed_launches++;
    else if (error)
        ledger->failed_other_calls++;
    else if (truncated)
        ledger->truncations++;
}

size_t ledger_size(const Ledger *ledger)
{
    size_t claimed = ledger->claimed;
    return claimed < LEDGER_EVENT_LIMIT ? claimed : LEDGER_EVENT_LIMIT;
}

bool ledger_repeat(Ledger *ledger, uint64_t key)
{
    for (size_t i = ledger_size(ledger); i-- > 0;) {
        if (ledger->keys[i] == key && ledger->counts[i] > 0) {
            ledger->counts[i]++;
            return true;
        }
    }
    return false;
}

Event *ledger_claim(Ledger *ledger)
{
    size_t index = ledger->claimed++;
    if (index < LEDGER_EVENT_LIMIT)
        return &ledger->events[index];
    ledger->unlisted++;
    return NULL;
}

void ledger_publish(Ledger *ledger, const Event *event, uint64_t key)
{
    ledger->keys[event - ledger->events] = key;
    ledger->counts[event - ledger->events] = 1;
    sem_post(&ledger->news);
}

void ledger_await_report(Ledger *ledger, const Event *event)
{
    int64_t deadline_ms = clock_now_ms() + REPORT_WAIT_MS;
    while (!ledger->reported[event - ledger->events] && !ledger->reporter_is_late) {
        usleep(REPORT_POLL_US);
        if (clock_now_ms() > deadline_ms)
            ledger->reporter_is_late = true;
    }
}

void ledger_mark_reported(Ledger *ledger, const Event *event)
{
    ledger->reported[event - ledger->events] = true;
    ledger->reporter_is_late = false;
}

/* Two processes may enter the same launch at the same time. Their tallies then stay apart. */
LaunchTally *ledger_enter_success(Ledger *ledger, const Success *success, uint64_t key)
{
    size_t known = (size_t)number_min((int64_t)ledger->success_count, LEDGER_SUCCESS_LIMIT);
    FOR_EACH (tally, ledger->tallies, known)
        if (tally->key == key)
            return tally;
    size_t index = ledger->success_count++;
    if (index >= LEDGER_SUCCESS_LIMIT)
        return NULL;
    ledger->successes[index] = *success;
    ledger->tallies[index].key = key;
    return &ledger->tallies[index];
}

void ledger_tally(Ledger *ledger, LaunchTally *tally, Shape grid)
{
    const int64_t sides[] = {grid.x, grid.y, grid.z};
    for (size_t i = 0; tally && i < COUNT_OF(sides); i++)
        for (long long held = tally->largest_grid[i]; held < sides[i];)
            atomic_compare_exchange_weak(&tally->largest_grid[i], &held, sides[i]);
    (*(tally ? &tally->count : &ledger->unrecorded))++;
}

void ledger_note_trouble(Ledger *ledger, const char *text)
{
    if (ledger->troubles++ == 0)
        SET_TEXT(ledger->trouble, text);
}
