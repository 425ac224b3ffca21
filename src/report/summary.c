#include "report/summary.h"

#include "base/memory.h"
#include "launch/experiment.h"
#include "launch/rounding.h"
#include "plots/caption.h"
#include "report/observations.h"

static Phrase beyond_text(const Edge *edge)
{
    EdgeFinding finding = edge_finding(edge);
    Phrase text = finding.next ? cell_text(finding.next->cell) : (Phrase){""};
    if (finding.hole)
        text = phrase("%s; HOLE at %s", text.text,
                      value_text(finding.hole->value, edge->axis->unit).text);
    if (finding.last && finding.last->cell.outcome == OUTCOME_ACCEPTED)
        text = phrase("%s; the largest was accepted, but not run", text.text);
    return text;
}

static bool is_extent(const Edge *edge)
{
    return launch_tries(&edge->base, CAUSE_EXTENT);
}

Table summary_limits(const Results *results)
{
    Table table = {.alignment = "lrl"};
    FOR_EACH_PART (edge, results, PART_EDGE) {
        if (is_extent(edge))
            continue;
        if (table.count == 0)
            TABLE_ROW(&table, "limit", setup_source(&results->setup), "the next value is");
        TABLE_ROW(&table, label_title(&edge->label), edge_value_text(edge).text,
                  beyond_text(edge).text);
    }
    return table;
}

static Table extents_table(const Results *results)
{
    Table table = {.alignment = "lrr"};
    FOR_EACH_PART (edge, results, PART_EDGE) {
        if (!is_extent(edge))
            continue;
        if (table.count == 0)
            TABLE_ROW(&table, "extent", "reported",
                      results->setup.predicted ? "predicted" : "created");
        TABLE_ROW(&table, edge->label.title, value_text_or(edge->reported, "-").text,
                  edge_value_text(edge).text);
    }
    return table;
}

Table summary_take_plain_planes(Pictures *pictures)
{
    Table table = {.alignment = "ll"};
    size_t kept = 0;
    FOR_EACH (picture, pictures->list, pictures->count) {
        Caption caption = caption_of(picture);
        if (caption.says_it_all && table.count == 0)
            TABLE_ROW(&table, "sweep", "finding");
        if (caption.says_it_all)
            TABLE_ROW(&table, picture_title(picture).text, caption.text.text);
        else
            pictures->list[kept++] = *picture;
    }
    pictures->count = kept;
    return table;
}

static void add_remarks(Table *table, const Tally *tally)
{
    for (int remark = REMARK_NONE + 1; remark < REMARK_COUNT; remark++) {
        if (!tally->remarks[remark])
            continue;
        bool skipped = remark_is_skip(remark);
        table_add_format(table, "%s%s: %s.", text_launches(tally->remarks[remark]).text,
                         skipped ? " skipped" : "", remark_texts[remark]);
        if (remark == REMARK_ROUNDED)
            table_add_format(
                table,
                "A kernel has at least %d registers and %d parameter bytes. Local memory comes in "
                "steps of %d bytes, and static shared memory, beside dynamic, in steps of %d.",
                SMALLEST_REGS, SMALLEST_PARAM_BYTES, LOCAL_STEP_BYTES, STATIC_SHARED_STEP_BYTES);
    }
}

void summary_add_notes(Table *table, const Results *results)
{
    Tally tally = results_tally(results);
    if (!results->complete)
        TABLE_ROW(table, "INCOMPLETE: not everything was measured.");
    if (tally.faults)
        table_add_format(table, "FAULT: %s gave a wrong result, crashed or timed out.",
                         text_launches(tally.faults).text);
    if (tally.unexplained)
        table_add_format(table, "UNEXPLAINED: %s rejected although no rule is broken.",
                         text_launches(tally.unexplained).text);
    if (tally.shortfalls)
        table_add_format(table,
                         "In %s, FEWER blocks were resident than the driver promises; 'shmoo "
                         "verify' names them.",
                         text_launches(tally.shortfalls).text);
    add_remarks(table, &tally);
    FOR_EACH_PART (omission, results, PART_OMISSION)
        table_add_format(table, "Skipped %s: %s.", label_id(&omission->label).text,
                         omission->label.title);
    for (size_t i = 0; i < results->notes.count; i++)
        TABLE_ROW(table, results->notes.list[i]);
}

void summary_print_table(FILE *out, const char *title, Table table, const Setup *setup)
{
    if (table.count) {
        fprintf(out, "== %s ==\n%s\n%s\n\n", title, setup_headline(setup).text,
                setup_toolchain_text(setup).text);
        table_print(&table, out, "  ");
        fputc('\n', out);
    }
    table_release(&table);
}

void summary_print_notes(FILE *out, const Results *results)
{
    Table notes = {.alignment = "l"};
    summary_add_notes(&notes, results);
    table_print(&notes, out, "Note: ");
    table_release(&notes);
}

void summary_print(FILE *out, const Results *results)
{
    const Setup *setup = &results->setup;
    ObservationTable observed = {0};
    while (observations_next_table(results, &observed))
        summary_print_table(out, observed.heading.text, observed.table, setup);
    summary_print_table(out, "Texture and surface extents", extents_table(results), setup);
    summary_print_notes(out, results);
    if (results_count(results, PART_EDGE))
        fputc('\n', out);
    summary_print_table(out, "Limits", summary_limits(results), setup);
}
