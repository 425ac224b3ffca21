#include "watch/journal.h"

#include "base/memory.h"

static size_t number_of(Journal *journal, const Event *event)
{
    for (size_t i = 0; i < journal->count; i++)
        if (incident_repeats(journal->incidents[i].event, event))
            return i + 1;
    *ARRAY_PUSH(journal->incidents, journal->count) = incident_diagnose(event);
    return journal->count;
}

bool journal_advance(Journal *journal)
{
    const Ledger *ledger = journal->ledger;
    size_t known = journal->count;
    /* An event whose writer died stays unfinished, and must not hold up the later ones. */
    for (size_t i = 0; i < ledger_size(ledger) && journal->count == known; i++)
        if (!journal->numbers[i] && ledger->counts[i] > 0)
            journal->numbers[i] = number_of(journal, &ledger->events[i]);
    return journal->count > known;
}

int64_t journal_count(const Journal *journal, size_t number)
{
    int64_t count = 0;
    for (size_t i = 0; i < ledger_size(journal->ledger); i++)
        count += journal->numbers[i] == number ? journal->ledger->counts[i] : 0;
    return count;
}

void journal_release(Journal *journal)
{
    FOR_EACH (incident, journal->incidents, journal->count)
        incident_release(incident);
    free(journal->incidents);
}
