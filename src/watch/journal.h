/* The distinct incidents of a watched program, in the order in which they were seen. Those that are
 * one bug share a report. */
#pragma once

#include "watch/incident.h"
#include "watch/ledger.h"

/* Starts zeroed, but for the ledger. */
typedef struct {
    Ledger *ledger;
    Incident *incidents;
    size_t count, report_count;
    size_t firsts[LEDGER_EVENT_LIMIT];  /* each report's first incident, as an index */
    size_t numbers[LEDGER_EVENT_LIMIT]; /* each event's incident, from 1; 0 until it is read */
} Journal;

/* Reads an event, which adds an incident unless it repeats one. NULL if there is none yet. */
const Event *journal_advance(Journal *journal);

/* Whether the incident is the one that its report was written for. */
bool journal_leads_report(const Journal *journal, const Incident *incident);

/* What the events of an incident or a report come to, in all processes. */
typedef struct {
    int64_t count;
    Asked least, most; /* side by side */
    int64_t *ranks;    /* in order; the caller frees them */
    size_t rank_count;
} Totals;

Totals journal_total_incident(const Journal *journal, size_t number);
Totals journal_total_report(const Journal *journal, size_t report);

void journal_release(Journal *journal);
