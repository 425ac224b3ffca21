#include "plots/summary.h"

#include "launch/codes.h"
#include "launch/rounding.h"

static Phrase beyond_text(const Edge *edge)
{
    EdgeFinding finding = edge_finding(edge);
    Phrase text = finding.next ? cell_text(finding.next->cell) : (Phrase){""};
    if (finding.hole)
        text = phrase("%s; HOLE at %s", text.text,
                      value_text(finding.hole->value, edge->axis->unit).text);
    if (finding.last && finding.last->cell.outcome == OUTCOME_ACCEPTED)
        text = phrase("%s; the last was checked, not run", text.text);
    return text;
}

Table summary_limits(const Results *results)
{
    Table table = {.alignment = "lrl"};
    if (results->edge_count)
        TABLE_ROW(&table, "limit", setup_source(&results->setup), "one step more is");
    for (size_t i = 0; i < results->edge_count; i++) {
        const Edge *edge = &results->edges[i];
        TABLE_ROW(&table, edge->label.title, edge_value_text(edge).text, beyond_text(edge).text);
    }
    return table;
}

static Phrase fact_text(int64_t value)
{
    return value == UNKNOWN ? phrase("-") : value_text(value, UNIT_COUNT);
}

static Phrase mebibytes_text(int64_t bytes)
{
    return fact_text(bytes == UNKNOWN ? UNKNOWN : bytes / MIB);
}

static void add_reservation(Table *table, const Observation *observation, int64_t stack_bytes)
{
    const int64_t *facts = observation->detail.facts;
    int64_t growth = facts[FACT_STACK_AFTER] - stack_bytes;
    int64_t taken = facts[FACT_FREE_BEFORE] - facts[FACT_FREE_AFTER];
    Cell cell = observation->detail.cell;
    Phrase rate = fact_text(growth > 0 && taken > 0 ? taken / growth : UNKNOWN);
    TABLE_ROW(table, observation->label.title, fact_text(facts[FACT_REGS]).text,
              fact_text(facts[FACT_LOCAL]).text, mebibytes_text(facts[FACT_FREE_BEFORE]).text,
              mebibytes_text(facts[FACT_FREE_AFTER]).text,
              mebibytes_text(facts[FACT_FREE_AFTER_REPEAT]).text, rate.text,
              cell_works(cell) ? "" : cell_text(cell).text);
}

Table summary_reservations(const Results *results)
{
    Table table = {.alignment = "lrrrrrrl"};
    for (size_t i = 0; !results->setup.predicted && i < results->observation_count; i++) {
        if (results->observations[i].api != API_DEFAULT)
            continue;
        if (table.count == 0)
            TABLE_ROW(&table, "launch", "regs", "frame", "MiB free", "after", "twice", "per byte",
                      "");
        add_reservation(&table, &results->observations[i], results->setup.device.stack_bytes);
    }
    return table;
}

static Phrase answer_text(const Observation *observation)
{
    Cell cell = observation->detail.cell;
    int64_t seen = observation->detail.facts[FACT_SEEN_DYNAMIC_SHARED];
    if (cell.remark == REMARK_TRUNCATED && seen != UNKNOWN)
        return phrase("no error; the kernel sees %s (known deviation)", fact_text(seen).text);
    if (cell.outcome != OUTCOME_REJECTED)
        return cell_text(cell);
    if (!cell.error)
        return phrase("%s", stage_names[cell.stage]);
    return phrase("%s: %s (%d)", stage_names[cell.stage],
                  code_name(cell.error, observation->api).text, cell.error);
}

Table summary_errors(const Results *results)
{
    Table table = {.alignment = "lll"};
    for (size_t i = 0; i < results->observation_count; i++) {
        const Observation *observation = &results->observations[i];
        if (observation->api == API_DEFAULT)
            continue;
        if (table.count == 0)
            TABLE_ROW(&table, "bad launch", "from", "answer");
        bool continues = i > 0 && text_equal(observation[-1].label.title, observation->label.title);
        TABLE_ROW(&table, continues ? "" : observation->label.title, api_names[observation->api],
                  answer_text(observation).text);
        /* The two APIs mostly log the same line, which is shown once. */
        const char *log = observation->detail.log;
        if (*log &&
            (i + 1 == results->observation_count || !text_equal(observation[1].detail.log, log)))
            TABLE_ROW(&table, "", "log", log);
    }
    return table;
}

static void add_remarks(Table *table, const Tally *tally)
{
    for (int remark = REMARK_NONE + 1; remark < REMARK_COUNT; remark++) {
        if (!tally->remarks[remark])
            continue;
        bool skipped = remark >= REMARK_UNBUILDABLE;
        TABLE_ROW(table, phrase("%s%s: %s.", text_launches(tally->remarks[remark]).text,
                                skipped ? " skipped" : "", remark_texts[remark])
                             .text);
        if (remark == REMARK_ROUNDED)
            TABLE_ROW(table,
                      phrase("The least is %d registers and %d parameter bytes; frames come "
                             "in steps of %d, and static shared bytes beside dynamic ones in %d.",
                             SMALLEST_REGS, SMALLEST_PARAM_BYTES, LOCAL_STEP_BYTES,
                             STATIC_SHARED_STEP_BYTES)
                          .text);
    }
}

Table summary_notes(const Results *results)
{
    Table table = {.alignment = "l"};
    Tally tally = results_tally(results);
    if (!results->complete)
        TABLE_ROW(&table, "INCOMPLETE: not everything was measured.");
    if (tally.faults)
        TABLE_ROW(&table, phrase("FAULT: %s gave a wrong result, crashed or timed out.",
                                 text_launches(tally.faults).text)
                              .text);
    if (tally.unexplained)
        TABLE_ROW(&table, phrase("UNEXPLAINED: %s rejected although no rule is broken.",
                                 text_launches(tally.unexplained).text)
                              .text);
    add_remarks(&table, &tally);
    for (size_t i = 0; i < results->omission_count; i++)
        TABLE_ROW(&table, phrase("Skipped %s: %s.", label_id(&results->omissions[i]).text,
                                 results->omissions[i].title)
                              .text);
    for (size_t i = 0; i < results->note_count; i++)
        TABLE_ROW(&table, results->notes[i]);
    return table;
}

static void print_section(FILE *out, const char *title, Table table, const Setup *setup)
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
    Table notes = summary_notes(results);
    table_print(&notes, out, "Note: ");
    table_release(&notes);
}

void summary_print(FILE *out, const Results *results)
{
    const Setup *setup = &results->setup;
    print_section(out, "Memory that a local frame reserves", summary_reservations(results), setup);
    print_section(out, "Errors", summary_errors(results), setup);
    summary_print_notes(out, results);
    if (results->edge_count)
        fputc('\n', out);
    print_section(out, "Limits", summary_limits(results), setup);
}
