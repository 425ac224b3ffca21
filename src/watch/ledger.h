/* The shared memory that watched processes write to, and shmoo reads. It is no file and takes no
 * descriptor, so what a program wrote outlives its crash. */
#pragma once

#include "base/error.h"
#include "watch/event.h"

#include <semaphore.h>
#include <stdatomic.h>

enum {
    LEDGER_EVENT_LIMIT = 4096,
    LEDGER_SUCCESS_LIMIT = 8192
};

/* Apart from its Success, so that a repeat touches one cache line. */
typedef struct {
    atomic_llong count;
    atomic_llong largest_grid[3];
    atomic_ullong key; /* 0 until its Success is whole */
} LaunchTally;

typedef struct {
    char stamp[64];
    atomic_llong loads;    /* processes that loaded the library */
    atomic_llong troubles; /* those that it could not watch, or not to the end */
    char trouble[512];     /* why, for the first of them */
    atomic_llong launches, failed_launches, failed_other_calls, truncations;
    atomic_llong unlisted; /* events that found the ledger full */

    atomic_size_t claimed;
    atomic_ullong keys[LEDGER_EVENT_LIMIT];
    atomic_llong counts[LEDGER_EVENT_LIMIT]; /* 0 until the event is whole */
    Event events[LEDGER_EVENT_LIMIT];

    sem_t news; /* wakes the reporter */
    atomic_bool reported[LEDGER_EVENT_LIMIT];
    atomic_bool reporter_is_late; /* so nobody waits for it, until it reports again */

    bool records;            /* launches that work, too */
    atomic_llong unrecorded; /* those that found no room */
    atomic_size_t success_count;
    LaunchTally tallies[LEDGER_SUCCESS_LIMIT];
    Success successes[LEDGER_SUCCESS_LIMIT];
} Ledger;

/* It is freed when its last process ends. */
Ledger *ledger_create(Error *error);

/* Names it in the environment, for child processes. */
void ledger_announce(const Ledger *ledger);

/* The one that the environment names, or NULL. */
Ledger *ledger_join(void);

/* Counts a launch, a failure or a truncation, as the call may be. */
void ledger_count(Ledger *ledger, Act act, int error, bool truncated);

/* Counts one more of the event with this key. False if there is none yet. */
bool ledger_repeat(Ledger *ledger, uint64_t key);

/* An empty event to fill and then publish, or NULL if the ledger is full. */
Event *ledger_claim(Ledger *ledger);
void ledger_publish(Ledger *ledger, const Event *event, uint64_t key);

/* Waits, for two seconds at most, so that the report stands before the program's next output. */
void ledger_await_report(Ledger *ledger, const Event *event);
void ledger_mark_reported(Ledger *ledger, const Event *event);

/* The tally of an equal launch, or else a new one. NULL if the ledger is full. */
LaunchTally *ledger_enter_success(Ledger *ledger, const Success *success, uint64_t key);
void ledger_tally(Ledger *ledger, LaunchTally *tally, Shape grid);

size_t ledger_size(const Ledger *ledger);
void ledger_note_trouble(Ledger *ledger, const char *text);
