#include "explain/wording.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/table.h"
#include "launch/codes.h"
#include "launch/flags.h"
#include "results/store.h"

#include <string.h>

static bool is_confirmed(const Explanation *explanation, size_t fix)
{
    return explanation->tried && cell_works(explanation->tried[fix + 1]);
}

static Phrase error_text(const Explanation *explanation)
{
    Cell cell = explain_verdict(explanation);
    if (cell.outcome != OUTCOME_REJECTED)
        return cell_text(cell);
    if (cell.stage == STAGE_COMPILE)
        return phrase("a compile error");
    return phrase("%s at %s", code_text(cell.error, explanation->setup.api).text,
                  stage_names[cell.stage]);
}

static Phrase confirmation_text(const Explanation *explanation)
{
    Cell tried = *explanation->tried;
    Cell predicted = explanation->predicted;
    if (!explain_is_measured(explanation) && *explanation->build_failure.text)
        return phrase("A generated kernel cannot confirm that: its own outcome was %s.",
                      cell_text(tried).text);
    if (!explain_is_measured(explanation))
        return phrase("PREDICTED, not measured: the generated kernel was %s.",
                      cell_text(tried).text);
    if (cell_works(tried) != cell_works(predicted))
        return phrase("The GPU CONTRADICTS the rules, which predict: %s.",
                      cell_text(predicted).text);
    if (tried.outcome == OUTCOME_ACCEPTED)
        return phrase("Confirmed with a generated kernel that uses the same resources; %s.",
                      remark_texts[REMARK_GRAPH]);
    return phrase("Confirmed with a generated kernel that uses the same resources. What follows is "
                  "predicted.");
}

static bool old_runtimes_differ(const Explanation *explanation)
{
    const Violation *first = explanation->violations.list;
    return explanation->violations.count > 0 && first->rule->old_runtime_error &&
           explanation->predicted.error == first->rule->error;
}

static bool never_launches(const Explanation *explanation)
{
    return explanation->never_launches && explain_result(explanation) == VERDICT_FAIL;
}

static void write_verdict(FILE *out, const Explanation *explanation)
{
    AUTO_FREE char *flags = flags_text(&explanation->launch);
    Setup labelled = explanation->setup;
    labelled.predicted = !explain_is_measured(explanation);
    fprintf(out, "%s\nLaunch: %s\n\n", setup_headline(&labelled).text,
            *flags ? flags : "the smallest");
    if (explain_launches(explanation))
        fputs("It launches.\n", out);
    else if (explain_result(explanation) == VERDICT_INCOMPLETE)
        fprintf(out, "INCOMPLETE: the answer depends on %s.\n",
                explanation->awaits_link
                    ? "the functions that it will be linked with; give the linked file"
                    : "the number of SMs");
    else
        fprintf(out, "It FAILS, with %s.\n", error_text(explanation).text);
    if (*explanation->build_failure.text)
        fprintf(out, "The build failed: %s\n", explanation->build_failure.text);
    else if (never_launches(explanation))
        fputs("As it is built, this kernel can never launch on this GPU, whatever the block and "
              "grid.\n",
              out);
    if (explanation->setup.predicted && explanation->setup.api == API_RUNTIME &&
        old_runtimes_differ(explanation))
        fprintf(out, "Runtimes before CUDA 13 say \"%s\" (%d).\n",
                code_message(CODE_INVALID_CONFIGURATION), CODE_INVALID_CONFIGURATION);
    if (explanation->tried && explain_result(explanation) != VERDICT_INCOMPLETE)
        fprintf(out, "%s\n", confirmation_text(explanation).text);
    if (explanation->unchecked.count)
        fprintf(out, "Not checked, as not given: %s.\n",
                unchecked_text(&explanation->unchecked).text);
}

static void write_indented(FILE *out, const char *heading, const char *text, const char *break_at,
                           const char *line_break)
{
    AUTO_FREE char *indented = text_replace(text, break_at, line_break);
    fprintf(out, "  %s\n      %s\n", heading, indented);
}

static void write_failure(FILE *out, const Explanation *explanation)
{
    for (size_t i = 0; i < explanation->violations.count; i++) {
        const Violation *violation = &explanation->violations.list[i];
        AUTO_FREE char *text =
            rules_arithmetic(&explanation->model, &explanation->launch, violation);
        fputs(i ? "" : "\nLimits broken:\n", out);
        write_indented(out, cause_names[violation->rule->cause], text, "\n", "\n      ");
    }
    for (size_t i = 0; i < explanation->fix_count; i++) {
        const Fix *fix = &explanation->fixes[i];
        AUTO_FREE char *flags = flags_difference(&explanation->launch, &fix->launch);
        AUTO_FREE char *heading = text_format(
            "%s  (%s)", flags, is_confirmed(explanation, i) ? "confirmed" : "predicted");
        fputs(i ? "" : "\nFixes, any one of which is enough:\n", out);
        write_indented(out, heading, fix->advice, ". ", ".\n      ");
    }
}

static int64_t percent_occupied(const Explanation *explanation, Occupancy occupancy)
{
    return 100 * occupancy.warps * WARP_THREADS / explanation->model.limits.of[LIMIT_SM_THREADS];
}

static void write_headroom(FILE *out, const Explanation *explanation)
{
    Table table = {.alignment = "lrr"};
    TABLE_ROW(&table, "", "used", "most");
    FOR_EACH (room, explanation->headroom, explanation->headroom_count)
        TABLE_ROW(&table, room->axis->label, value_text_or(room->used, "-").text,
                  value_text(room->most, UNIT_COUNT).text);
    fputs("\nPredicted headroom, each with the rest unchanged:\n", out);
    table_print(&table, out, "  ");
    table_release(&table);
    Occupancy occupancy = occupancy_expected(&explanation->model, &explanation->launch);
    fprintf(out, "\nPredicted occupancy: %ld%%, or %ld block%s an SM, limited by %s.\n",
            percent_occupied(explanation, occupancy), occupancy.blocks,
            text_plural((size_t)occupancy.blocks), occupancy.limiter);
}

static bool has_headroom(const Explanation *explanation)
{
    return explanation->headroom_count > 0 && cell_works(explain_verdict(explanation));
}

void explanation_write_reasons(FILE *out, const Explanation *explanation)
{
    write_failure(out, explanation);
    for (size_t i = 0; i < explanation->warnings.count; i++)
        fprintf(out, "%s  %s\n", i ? "" : "\nWarnings:\n", explanation->warnings.list[i]);
}

void explanation_write_text(FILE *out, const Explanation *explanation)
{
    write_verdict(out, explanation);
    explanation_write_reasons(out, explanation);
    if (has_headroom(explanation))
        write_headroom(out, explanation);
}

static json_t *violations_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    for (size_t i = 0; i < explanation->violations.count; i++) {
        Violation violation = explanation->violations.list[i];
        AUTO_FREE char *text =
            rules_arithmetic(&explanation->model, &explanation->launch, &violation);
        /* For registers these count threads, and no thread can have so many. */
        if (violation.source == LIMIT_THREAD_REGS) {
            violation.asked = shape_volume(launch_as_run(&explanation->launch).block);
            violation.limit = 0;
        }
        json_array_append_new(list, json_pack("{ss ss sI sI ss ss}", "rule", violation.rule->id,
                                              "cause", cause_names[violation.rule->cause], "asked",
                                              (json_int_t)violation.asked, "limit",
                                              (json_int_t)violation.limit, "stage",
                                              stage_names[violation.stage], "text", text));
    }
    return list;
}

static json_t *fixes_to_json(const Explanation *explanation)
{
    json_t *list = json_array();
    for (size_t i = 0; i < explanation->fix_count; i++) {
        AUTO_FREE char *flags =
            flags_difference(&explanation->launch, &explanation->fixes[i].launch);
        json_t *words = json_array();
        for (char *rest = flags; rest;)
            json_array_append_new(words, json_string(strsep(&rest, " ")));
        json_array_append_new(list, json_pack("{so ss sb}", "flags", words, "text",
                                              explanation->fixes[i].advice, "confirmed",
                                              is_confirmed(explanation, i)));
    }
    return list;
}

static void add_headroom(json_t *json, const Explanation *explanation)
{
    json_t *list = json_array();
    FOR_EACH (room, explanation->headroom, explanation->headroom_count) {
        json_array_append_new(list, json_pack("{ss so so}", "axis", room->axis->name, "used",
                                              json_number_or_null(room->used), "most",
                                              json_number_or_null(room->most)));
    }
    Occupancy occupancy = occupancy_expected(&explanation->model, &explanation->launch);
    json_object_set_new(json, "headroom", list);
    json_object_set_new(json, "occupancy",
                        json_pack("{sI sI so}", "blocks_per_sm", (json_int_t)occupancy.blocks,
                                  "percent", (json_int_t)percent_occupied(explanation, occupancy),
                                  "limited_by", json_keyword(occupancy.limiter)));
}

json_t *explanation_reasons_to_json(const Explanation *explanation)
{

    return json_pack("{so so so}", "violations", violations_to_json(explanation), "warnings",
                     json_of_texts(&explanation->warnings), "fixes", fixes_to_json(explanation));
}

json_t *explanation_to_json(const Explanation *explanation)
{
    Verdict conclusion = explain_result(explanation);
    const JsonField fields[] = {
        {"launches",
         conclusion == VERDICT_INCOMPLETE ? json_null() : json_boolean(conclusion == VERDICT_PASS)},
        {"result", json_string(verdict_name(conclusion))},
        {"source", json_string(explain_is_measured(explanation) ? "measured" : "predicted")},
        {"predicted", cell_to_json(explanation->predicted)},
        {"measured", explanation->tried ? cell_to_json(*explanation->tried) : json_null()},
        {"never_launches", json_boolean(never_launches(explanation))},
        {"build_failure", json_text_or_null(explanation->build_failure.text)},
        {"not_checked", unchecked_to_json(&explanation->unchecked)},
    };
    json_t *json = json_of_fields(fields, COUNT_OF(fields));
    json_object_update_new(json, explanation_reasons_to_json(explanation));
    if (has_headroom(explanation))
        add_headroom(json, explanation);
    return json;
}
