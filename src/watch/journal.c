#include "watch/journal.h"

#include "base/memory.h"
#include <string.h>

static size_t report_of(Journal *journal, size_t index)
{
    for (size_t i = 0; i < journal->report_count; i++)
        if (incident_is_like(&journal->incidents[journal->firsts[i]], &journal->incidents[index]))
            return i + 1;
    journal->firsts[journal->report_count++] = index;
    return journal->report_count;
}

static size_t number_of(Journal *journal, const Event *event)
{
    for (size_t i = 0; i < journal->count; i++)
        if (incident_repeats(journal->incidents[i].event, event))
            return i + 1;
    Incident *added = ARRAY_PUSH(journal->incidents, journal->count);
    *added = incident_diagnose(event);
    added->report = report_of(journal, journal->count - 1);
    return journal->count;
}

const Event *journal_advance(Journal *journal)
{
    const Ledger *ledger = journal->ledger;
    /* An event whose writer died stays unfinished, and must not hold up the later ones. */
    for (size_t i = 0; i < ledger_size(ledger); i++) {
        if (!journal->numbers[i] && ledger->counts[i] > 0) {
            journal->numbers[i] = number_of(journal, &ledger->events[i]);
            return &ledger->events[i];
        }
    }
    return NULL;
}

bool journal_leads_report(const Journal *journal, const Incident *incident)
{
    return &journal->incidents[journal->firsts[incident->report - 1]] == incident;
}

static void add_rank(Totals *totals, int64_t rank)
{
    size_t at = 0;
    while (at < totals->rank_count && totals->ranks[at] < rank)
        at++;
    if (rank == UNKNOWN || (at < totals->rank_count && totals->ranks[at] == rank))
        return;
    (void)ARRAY_PUSH(totals->ranks, totals->rank_count);
    memmove(totals->ranks + at + 1, totals->ranks + at,
            (totals->rank_count - 1 - at) * sizeof rank);
    totals->ranks[at] = rank;
}

static void widen(Asked *bound, const Asked *asked, int64_t (*pick)(int64_t a, int64_t b))
{
    Shape *bounds[] = {&bound->grid, &bound->block, &bound->cluster};
    const Shape shapes[] = {asked->grid, asked->block, asked->cluster};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        *bounds[i] = (Shape){pick(bounds[i]->x, shapes[i].x), pick(bounds[i]->y, shapes[i].y),
                             pick(bounds[i]->z, shapes[i].z)};
    bound->shared_bytes = pick(bound->shared_bytes, asked->shared_bytes);
}

static Totals total(const Journal *journal, size_t wanted, bool by_report)
{
    Totals totals = {0};
    for (size_t i = 0; i < ledger_size(journal->ledger); i++) {
        const Event *event = &journal->ledger->events[i];
        size_t number = journal->numbers[i];
        if (!number || (by_report ? journal->incidents[number - 1].report : number) != wanted)
            continue;
        if (!totals.count)
            totals.least = totals.most = event->asked;
        widen(&totals.least, &event->asked, number_min);
        widen(&totals.most, &event->asked, number_max);
        add_rank(&totals, event->rank);
        totals.count += journal->ledger->counts[i];
    }
    return totals;
}

Totals journal_total_incident(const Journal *journal, size_t number)
{
    return total(journal, number, false);
}

Totals journal_total_report(const Journal *journal, size_t report)
{
    return total(journal, report, true);
}

void journal_release(Journal *journal)
{
    FOR_EACH (incident, journal->incidents, journal->count)
        incident_release(incident);
    free(journal->incidents);
}
