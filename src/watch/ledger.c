#include "watch/ledger.h"

#include "base/clock.h"
#include "base/version.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>

#define VARIABLE "SHMOO_WATCH"

static Ledger *attach(int id)
{
    void *address = shmat(id, NULL, 0);
    return (intptr_t)address == -1 ? NULL : address;
}

Ledger *ledger_create(Error *error)
{
    int id = shmget(IPC_PRIVATE, sizeof(Ledger), SHM_NORESERVE | 0600);
    Ledger *ledger = id < 0 ? NULL : attach(id);
    if (!ledger)
        error_set(error, ERROR_UNAVAILABLE, "cannot make shared memory: %s", strerror(errno));
    /* Linux lets others attach until the last one has left. */
    shmctl(id, IPC_RMID, NULL);
    if (ledger)
        SET_TEXT(ledger->stamp, phrase("%d:%lx:" SHMOO_VERSION, id, clock_now_ns()).text);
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
}

void ledger_note_trouble(Ledger *ledger, const char *text)
{
    if (ledger->troubles++ == 0)
        SET_TEXT(ledger->trouble, text);
}
