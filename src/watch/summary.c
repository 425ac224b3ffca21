#include "watch/wording.h"

#include "base/escape.h"
#include "base/memory.h"
#include "launch/value.h"
#include "watch/site.h"

enum {
    SHOWN_REPORTS = 20,
    SHOWN_RANKS = 8
};

static void add_range(TextList *parts, const char *name, Phrase least, Phrase most)
{
    if (!text_equal(least.text, most.text))
        TEXT_LIST_ADD(parts, text_format("%s %s to %s", name, least.text, most.text));
}

static char *ranks_text(const Totals *totals)
{
    TextList ranks = {0};
    FOR_EACH (rank, totals->ranks, totals->rank_count)
        TEXT_LIST_ADD(&ranks, text_format("%ld", *rank));
    AUTO_FREE char *joined = text_list_join(&ranks, SHOWN_RANKS);
    text_list_release(&ranks);
    return text_format("rank%s %s", text_plural(totals->rank_count), joined);
}

/* The call site, what varied, and on which ranks. */
static void write_particulars(FILE *out, const Event *event, const Totals *totals)
{
    const Asked *least = &totals->least;
    const Asked *most = &totals->most;
    TextList parts = {0};
    if (site_of(event))
        TEXT_LIST_ADD(&parts, site_text(site_of(event)));
    if (site_caller_of(event)) {
        AUTO_FREE char *caller = site_text(site_caller_of(event));
        text_append(parts.list, ", from %s", caller);
    }
    add_range(&parts, "grid", shape_text(least->grid), shape_text(most->grid));
    add_range(&parts, "block", shape_text(least->block), shape_text(most->block));
    if (shape_is_given(least->cluster))
        add_range(&parts, "cluster", shape_text(least->cluster), shape_text(most->cluster));
    add_range(&parts, "dynamic shared bytes", phrase("%ld", least->shared_bytes),
              phrase("%ld", most->shared_bytes));
    if (totals->rank_count)
        TEXT_LIST_ADD(&parts, ranks_text(totals));
    for (size_t i = 0; i < parts.count; i++)
        fprintf(out, "%s%s%s", i ? "; " : "      ", parts.list[i], i + 1 < parts.count ? "" : "\n");
    text_list_release(&parts);
}

static void write_counts(FILE *out, const Journal *journal)
{
    for (size_t report = 1; report <= journal->report_count && report <= SHOWN_REPORTS; report++) {
        const Incident *incident = &journal->incidents[journal->firsts[report - 1]];
        AUTO_FREE char *kernel = watch_kernel_text(incident->event);
        Totals totals = journal_total_report(journal, report);
        fprintf(out, "  #%zu  %ld x  %s", report, totals.count,
                incident->cause ? cause_names[incident->cause]
                                : incident_kind_names[incident->kind]);
        if (incident->kind != INCIDENT_STICKY)
            fprintf(out, "  %s", kernel);
        fputc('\n', out);
        write_particulars(out, incident->event, &totals);
        free(totals.ranks);
    }
    if (journal->report_count > SHOWN_REPORTS)
        fprintf(out, "  and %zu more, above\n", journal->report_count - SHOWN_REPORTS);
    if (journal->ledger->unlisted)
        fprintf(out, "  %lld more were only counted, past the limit of %d different ones\n",
                journal->ledger->unlisted, LEDGER_EVENT_LIMIT);
}

static Phrase processes_text(long long count)
{
    return phrase("%lld process%s", count, count == 1 ? "" : "es");
}

void watch_write_summary(FILE *out, const Journal *journal)
{
    const Ledger *ledger = journal->ledger;
    AUTO_FREE char *trouble = escape_copy(ledger->trouble);
    if (ledger->troubles)
        fprintf(out, "shmoo: could not watch %s: %s\n", processes_text(ledger->troubles).text,
                trouble);
    if (ledger->troubles >= ledger->loads && ledger->troubles && !ledger->launches)
        return;
    if (!ledger->loads) {
        fputs(
            "shmoo: the watch library was never loaded, so nothing was seen. The program did not "
            "start\n"
            "  CUDA, or did so in the background, with its environment cleared, in a container or\n"
            "  on another host.\n",
            out);
        return;
    }
    fprintf(out, "shmoo: %s in %s, %lld failed", text_launches((size_t)ledger->launches).text,
            processes_text(ledger->loads).text, ledger->failed_launches);
    if (ledger->failed_other_calls)
        fprintf(out, "; %lld opt-in, graph or load call%s failed", ledger->failed_other_calls,
                text_plural((size_t)ledger->failed_other_calls));
    if (ledger->truncations)
        fprintf(out, "; %lld truncated", ledger->truncations);
    fputc('\n', out);
    write_counts(out, journal);
}
