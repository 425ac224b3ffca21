#include "diff/wording.h"

#include "base/json.h"
#include "base/memory.h"
#include "diff/compare_setups.h"
#include "diff/compare_values.h"
#include "diff/waivers.h"
#include "kernels/repro.h"
#include "launch/codes.h"
#include "launch/flags.h"

/* Such as "error 701 (cudaErrorLaunchOutOfResources) at launch". */
static Phrase spell_out(State state, Api api)
{
    Cell cell = state.cell;
    const char *stage = stage_names[cell.stage];
    Phrase error = phrase("error %d (%s)", cell.error, code_name(cell.error, api).text);
    if (cell.outcome == OUTCOME_REJECTED)
        return phrase("%s at %s", cell.error ? error.text : "rejected", stage);
    return cell.error ? phrase("%s with %s", outcome_names[cell.outcome], error.text)
                      : state_word(state);
}

static char *amount_text(size_t launches, uint32_t causes)
{
    char *text = text_format(" (%s", text_launches(launches).text);
    for (int cause = CAUSE_NONE + 1, named = 0; cause < CAUSE_COUNT; cause++)
        if (causes >> cause & 1)
            text_append(&text, "%s%s", named++ ? ", " : "; ", cause_names[cause]);
    text_append(&text, ")");
    return text;
}

static bool is_move(const Change *change)
{
    return change->kind == CHANGE_EDGE_DOWN || change->kind == CHANGE_EDGE_UP;
}

static bool has_repro(const Change *change)
{
    return change->count > 0 && change_is_behaviour(change->kind) && !change->quantity &&
           !change->example.experiment;
}

static Phrase value_summary(const Change *change)
{
    AUTO_FREE char *flags = flags_text(&change->example);
    double percent = change_percent(change->from.value, change->to.value);
    Phrase text = phrase("%s from %s to %s", change->quantity->name, state_word(change->from).text,
                         state_word(change->to).text);
    if (isfinite(percent))
        text = phrase("%s (%+.1f%%)", text.text, percent);
    if (*flags)
        text = phrase("%s at %s", text.text, flags);
    return change->count > 1 ? phrase("%s, the largest of %zu changes", text.text, change->count)
                             : text;
}

static const char *why_not_compared(const Change *change)
{
    if (text_equal(change->to.word, "another-gpu"))
        return "the runs are of different GPUs";
    if (text_equal(change->to.word, "another-cpu"))
        return "the hosts' CPUs differ, or are not known";
    if (state_equal(change->from, change->to))
        return "no value in either run";
    return text_equal(change->to.word, "skipped") ? "no value in the new run"
                                                  : "no old value to compare with";
}

/* What several changes have in common. */
static Phrase summary_of(const Change *change)
{
    if (change->kind == CHANGE_FLAKE || change->from.type == STATE_NONE)
        return (Phrase){""};
    if (change->kind == CHANGE_UNTIMED)
        return phrase("%s", why_not_compared(change));
    if (change->quantity)
        return value_summary(change);
    if (state_equal(change->from, change->to) && change->kind == CHANGE_FAULT)
        return phrase("%s, as before", spell_out(change->to, change->api).text);
    return phrase("%s %s to %s", is_move(change) ? "moved from" : "from",
                  spell_out(change->from, change->api).text,
                  spell_out(change->to, change->api).text);
}

static bool belong_together(const Change *a, const Change *b)
{
    return a->kind == b->kind && a->waived == b->waived && a->api == b->api &&
           state_equal(a->from, b->from) && state_equal(a->to, b->to) &&
           (a == b || !(is_move(a) || a->quantity));
}

/* Describes `first` and every later change that is the same but for its part. */
static char *group_text(const Diff *diff, const Change *first)
{
    const size_t parts_to_a_line = 4;
    AUTO_FREE char *parts = text_copy("");
    size_t count = 0;
    size_t launches = 0;
    uint32_t causes = 0;
    for (const Change *change = first; change < diff->changes + diff->change_count; change++) {
        if (!belong_together(first, change))
            continue;
        const char *separator = count % parts_to_a_line ? ", " : ",\n";
        text_append(&parts, "%s%s", count++ ? separator : "", change->id.text);
        launches += change->count;
        causes |= change->causes;
    }

    Phrase summary = summary_of(first);
    AUTO_FREE char *amount = launches && !is_move(first) && !first->quantity
                                 ? amount_text(launches, causes)
                                 : text_copy("");

    AUTO_FREE char *repro =
        has_repro(first) ? repro_command(&first->example, &diff->newer, first->api) : NULL;

    AUTO_FREE char *text =
        count == 1 || !*summary.text
            ? text_format("%s%s%s%s", parts, *summary.text ? ": " : "", summary.text, amount)
            : text_format("%s%s\nin %s", summary.text, amount, parts);
    return repro ? text_format("%s\n%s", text, repro) : text_copy(text);
}

static bool starts_group(const Diff *diff, const Change *change)
{
    for (const Change *earlier = diff->changes; earlier < change; earlier++)
        if (belong_together(earlier, change))
            return false;
    return true;
}

static void add_kind(Document *document, const Diff *diff, const Change *like, bool strict,
                     const char *suite)
{
    Table table = {.alignment = "l"};
    Verdict conclusion = change_conclusion(like, strict);
    FOR_EACH (change, diff->changes, diff->change_count) {
        if (change->kind != like->kind || change->waived != like->waived ||
            !starts_group(diff, change))
            continue;
        AUTO_FREE char *text = group_text(diff, change);
        table_add(&table, text);
        document_add_case(document, suite, waiver_line(change).text, conclusion, text)->skipped =
            like->waived || like->kind == CHANGE_UNTIMED;
    }
    const ChangeType *type = &change_types[like->kind];
    Phrase heading =
        phrase("%s (%s)", type->heading, like->waived ? "waived" : severity_names[type->severity]);
    document_add_section(document, heading.text,
                         conclusion == VERDICT_FAIL ? SECTION_ALARM : SECTION_LINES, table);
}

static json_t *change_to_json(const Change *change, const Setup *setup)
{
    const ChangeType *type = &change_types[change->kind];
    double percent = change->quantity ? change_percent(change->from.value, change->to.value) : NAN;
    AUTO_FREE char *flags = change->count ? flags_text(&change->example) : NULL;
    AUTO_FREE char *repro =
        has_repro(change) ? repro_command(&change->example, setup, change->api) : NULL;
    return json_pack("{ss ss so so so sI ss? ss? sb so so so}", "kind", type->name, "severity",
                     severity_names[type->severity], "id", json_text(change->id.text), "from",
                     json_text_or_null(state_word(change->from).text), "to",
                     json_text_or_null(state_word(change->to).text), "count",
                     (json_int_t)change->count, "launch", flags, "repro", repro, "waived",
                     change->waived, "waiver", json_text(waiver_line(change).text), "quantity",
                     json_text_or_null(change->quantity ? change->quantity->name : ""), "percent",
                     json_real_or_null(isfinite(percent) ? round(10 * percent) / 10 : NAN));
}

static json_t *add_setup(Document *document, const Diff *diff)
{
    SetupChanges all = setup_diff(&diff->older, &diff->newer);
    AUTO_FREE SetupChange *changes = all.list;
    json_t *list = json_array();
    Table table = {.alignment = "lll"};
    if (all.count == 0)
        document_add_line(document, "Set-up", SECTION_LINES, "No difference.");
    else
        TABLE_ROW(&table, "differs", "old", "new");
    for (size_t i = 0; i < all.count; i++) {
        TABLE_ROW(&table, changes[i].what.text, changes[i].older.text, changes[i].newer.text);
        json_array_append_new(list, json_pack("{ss so so}", "what", changes[i].what.text, "old",
                                              json_text(changes[i].older.text), "new",
                                              json_text(changes[i].newer.text)));
    }
    document_add_section(document, "Set-up", SECTION_TABLE, table);
    return list;
}

static void add_run_notes(Document *document, const Diff *diff)
{
    Table table = {.alignment = "l"};
    FOR_EACH (note, diff->notes.list, diff->notes.count)
        table_add(&table, *note);
    document_add_section(document, "Notes from the runs", SECTION_LINES, table);
}

static json_t *add_timings(Document *document, const Diff *diff)
{
    Table table = {.alignment = "lrrlrr"};
    json_t *list = json_array();
    if (diff->timing_count)
        TABLE_ROW(&table, "smallest launch of", "old", "new", "", "change",
                  "smallest visible change");
    FOR_EACH (timing, diff->timings, diff->timing_count) {
        double percent = change_percent(timing->older, timing->newer);
        bool has_percent = timing->older > 0;
        TABLE_ROW(&table, timing->id.text, number_text(timing->older).text,
                  number_text(timing->newer).text, timing->quantity->unit,
                  has_percent ? phrase("%+.1f%%", percent).text : "-",
                  has_percent ? phrase("%.0f%%", timing->noise_percent).text : "-");
        json_array_append_new(
            list, json_pack("{so ss so so so}", "id", json_text(timing->id.text), "quantity",
                            timing->quantity->name, "old", json_real_or_null(timing->older), "new",
                            json_real_or_null(timing->newer), "smallest_visible_percent",
                            json_real_or_null(has_percent ? round(timing->noise_percent) : NAN)));
    }
    document_add_section(document, "Times", SECTION_TABLE, table);
    if (diff->lacks_costs)
        document_add_line(document, "Costs", SECTION_LINES,
                          "The older run holds no costs, so times, memory and graphs were not "
                          "compared. Record a new baseline for them.");
    return list;
}

json_t *diff_add_to_document(Document *document, const Diff *diff, bool strict, const char *suite)
{
    json_t *setup = add_setup(document, diff);
    if (diff->compared_nothing) {
        static const char nothing[] = "No launch was tried in both runs, so nothing was compared.";
        document_add_line(document, "Incomplete", SECTION_LINES, nothing);
        document_add_case(document, suite, "the runs have something to compare", VERDICT_INCOMPLETE,
                          nothing);
    } else if (diff->change_count == 0) {
        document_add_line(document, "Behaviour", SECTION_LINES, "No difference.");
        document_add_case(document, suite, "behaviour", VERDICT_PASS, "No difference.");
    }
    for (int waived = 0; waived <= 1; waived++)
        for (int kind = 0; kind < CHANGE_COUNT; kind++)
            add_kind(document, diff, &(Change){.kind = (ChangeKind)kind, .waived = waived}, strict,
                     suite);
    add_run_notes(document, diff);
    json_t *timings = add_timings(document, diff);
    Phrase suspect = setup_diff_suspect(diff);
    if (*suspect.text)
        document_add_line(document, "Likely cause", SECTION_LINES, suspect.text);

    json_t *changes = json_array();
    FOR_EACH (change, diff->changes, diff->change_count)
        json_array_append_new(changes, change_to_json(change, &diff->newer));
    return json_pack("{ss sb ss ss so so so so sb so}", "result",
                     verdict_name(diff_conclusion(diff, strict)), "compared_nothing",
                     diff->compared_nothing, "old_source", setup_source(&diff->older), "new_source",
                     setup_source(&diff->newer), "setup", setup, "changes", changes, "notes",
                     json_of_texts(&diff->notes), "times", timings, "old_lacks_costs",
                     diff->lacks_costs, "suspect", json_text_or_null(suspect.text));
}
