/* The distinct incidents of a watched program, in the order in which they were seen. */
#pragma once

#include "watch/incident.h"
#include "watch/ledger.h"

/* Starts zeroed, but for the ledger. */
typedef struct {
    const Ledger *ledger;
    Incident *incidents;
    size_t count;
    size_t numbers[LEDGER_EVENT_LIMIT]; /* each event's incident, from 1; 0 until it is read */
} Journal;

/* Reads events up to the next that repeats no earlier one. False if there is none yet. */
bool journal_advance(Journal *journal);

/* How often the incident of this number has happened, in all processes. */
int64_t journal_count(const Journal *journal, size_t number);

void journal_release(Journal *journal);
