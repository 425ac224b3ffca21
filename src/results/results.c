#include "results/results.h"

Part *results_add(Results *results, Part part)
{
    Part *place = ARRAY_PUSH(results->parts, results->part_count);
    for (; place > results->parts && place[-1].kind > part.kind; place--)
        place[0] = place[-1];
    *place = part;
    return place;
}

static size_t count_before(const Results *results, PartKind kind)
{
    size_t count = 0;
    while (count < results->part_count && results->parts[count].kind < kind)
        count++;
    return count;
}

Part *results_first(const Results *results, PartKind kind)
{
    return results->parts + count_before(results, kind);
}

size_t results_count(const Results *results, PartKind kind)
{
    return count_before(results, kind + 1) - count_before(results, kind);
}

void results_release(Results *results)
{
    results_keep(results, NULL, 0);
    free(results->parts);
    text_list_release(&results->notes);
    *results = (Results){0};
}

const Part *results_find(const Results *results, PartKind kind, const Label *label)
{
    FOR_EACH (part, results->parts, results->part_count)
        if (part->kind == kind && label_equal(&part->label, label))
            return part;
    return NULL;
}

const Label *results_repeated_label(const Results *results)
{
    FOR_EACH (part, results->parts, count_before(results, PART_OMISSION))
        for (const Part *earlier = results->parts; earlier < part; earlier++)
            if (label_equal(&earlier->label, &part->label))
                return &part->label;
    return NULL;
}

bool results_have_probe(const Results *results, const char *probe)
{
    FOR_EACH (part, results->parts, results->part_count)
        if (text_equal(part->label.probe, probe))
            return true;
    return false;
}

void results_keep(Results *results, const char *const *names, size_t count)
{
    size_t kept = 0;
    FOR_EACH (part, results->parts, results->part_count) {
        if (text_find(names, count, part->label.probe) >= 0 ||
            text_find(names, count, label_id(&part->label).text) >= 0)
            results->parts[kept++] = *part;
        else
            part_release(part);
    }
    results->part_count = kept;
}

static void add_to_tally(Tally *tally, const Part *part)
{
    for (Span span = {0}; part_next_span(part, &span);) {
        tally->cells += span.count;
        tally->working += cell_works(span.cell) ? span.count : 0;
        tally->faults += cell_is_fault(span.cell) ? span.count : 0;
        tally->wrong +=
            cell_is_fault(span.cell) && span.cell.outcome == OUTCOME_WRONG ? span.count : 0;
        tally->missing += cell_is_missing(span.cell) ? span.count : 0;
        tally->tried += span.cell.outcome != OUTCOME_SKIPPED ? span.count : 0;
        tally->remarks[span.cell.remark] += span.count;
    }
    if (part->samples)
        FOR_EACH (sample, part->samples, sweep_size(part))
            tally->values += !isnan(sample->value);
}

Tally part_tally(const Part *part)
{
    Tally tally = {0};
    add_to_tally(&tally, part);
    return tally;
}

Tally results_tally(const Results *results)
{
    Tally tally = {0};
    FOR_EACH (part, results->parts, results->part_count)
        add_to_tally(&tally, part);
    return tally;
}
