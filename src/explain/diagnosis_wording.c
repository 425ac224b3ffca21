#include "explain/diagnosis_wording.h"

#include "base/json.h"
#include "base/memory.h"
#include "results/store.h"

static void write_one(FILE *out, const Diagnosis *diagnosis, bool repeats_fixes)
{
    if (diagnosis->quote)
        fprintf(out, "\n%s %s: %s\n", diagnosis->tool,
                diagnosis->nature == MESSAGE_WARNING ? "warned" : "said", diagnosis->quote);
    else
        fputc('\n', out);
    AUTO_FREE char *causes = text_list_join(&diagnosis->possible_causes, CAUSE_COUNT);
    if (diagnosis->nature == MESSAGE_VAGUE)
        fprintf(out, "  Possible causes: %s\n", causes);
    else
        fprintf(out, "  Cause: %s\n", cause_names[diagnosis->cause]);
    FOR_EACH (line, diagnosis->meaning.list, diagnosis->meaning.count)
        text_write_wrapped(out, "      ", *line);
    fputs(repeats_fixes                        ? "  The same fixes apply.\n"
          : diagnosis->nature == MESSAGE_VAGUE ? "  Next:\n"
                                               : "  Fixes:\n",
          out);
    FOR_EACH (fix, diagnosis->fixes.list, repeats_fixes ? 0 : diagnosis->fixes.count)
        text_write_wrapped(out, "    - ", *fix);
}

static bool have_same_fixes(const Diagnosis *a, const Diagnosis *b)
{
    bool same = a->fixes.count == b->fixes.count;
    for (size_t i = 0; same && i < a->fixes.count; i++)
        same = text_equal(a->fixes.list[i], b->fixes.list[i]);
    return same;
}

void diagnoses_write(FILE *out, const Diagnoses *diagnoses)
{
    FOR_EACH (diagnosis, diagnoses->list, diagnoses->count)
        write_one(out, diagnosis,
                  diagnosis > diagnoses->list && have_same_fixes(diagnosis - 1, diagnosis));
    if (diagnoses->has_more)
        fputs("\nThere are more messages of the same kinds.\n", out);
}

void diagnoses_write_answer(FILE *out, const Diagnoses *diagnoses, const Setup *gpu)
{
    if (!diagnoses->list->quote) {
        Setup labelled = *gpu;
        labelled.predicted = true;
        fprintf(out, "%s\n\nIt FAILS: the kernel cannot be loaded.\n",
                setup_headline(&labelled).text);
    } else {
        fprintf(out, "Read from the message; nothing was measured.\n\n%s\n",
                diagnoses_have_failure(diagnoses)
                    ? "It FAILED where the message came from."
                    : "The message is not enough to judge the launch.");
    }
    diagnoses_write(out, diagnoses);
}

static json_t *one_to_json(const Diagnosis *diagnosis)
{
    static const char *const natures[] = {"failure", "warning", "vague"};
    AUTO_FREE char *text = text_copy("");
    FOR_EACH (line, diagnosis->meaning.list, diagnosis->meaning.count)
        text_append(&text, "%s%s", *text ? "\n" : "", *line);
    const JsonField fields[] = {
        {"rule", json_text(diagnosis->id)},
        {"cause", json_text_or_null(cause_names[diagnosis->cause])},
        {"asked", json_number_or_null(diagnosis->asked)},
        {"limit", json_number_or_null(diagnosis->limit)},
        {"stage", json_text(stage_names[diagnosis->stage])},
        {"text", json_text(text)},
        {"nature", json_text(natures[diagnosis->nature])},
        {"tool", json_text_or_null(diagnosis->tool ? diagnosis->tool : "")},
        {"quote", json_text_or_null(diagnosis->quote ? diagnosis->quote : "")},
        {"kernel", json_text_or_null(diagnosis->kernel ? diagnosis->kernel : "")},
        {"possible_causes", json_of_texts(&diagnosis->possible_causes)},
        {"advice", json_of_texts(&diagnosis->fixes)},
        {"fits_on", json_of_texts(&diagnosis->takers)},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

json_t *diagnoses_to_json(const Diagnoses *diagnoses)
{
    json_t *list = json_array();
    FOR_EACH (diagnosis, diagnoses->list, diagnoses->count)
        json_array_append_new(list, one_to_json(diagnosis));
    return list;
}

json_t *diagnoses_answer_to_json(const Diagnoses *diagnoses)
{
    json_t *violations = json_array();
    const Diagnosis *first = NULL;
    FOR_EACH (diagnosis, diagnoses->list, diagnoses->count) {
        if (diagnosis->nature != MESSAGE_FAILURE)
            continue;
        first = first ? first : diagnosis;
        json_array_append_new(violations, one_to_json(diagnosis));
    }
    const JsonField fields[] = {
        {"launches", first ? json_false() : json_null()},
        {"result", json_string(first ? "FAIL" : "INCOMPLETE")},
        {"source", json_string(diagnoses->list->quote ? "message" : "predicted")},
        {"predicted",
         first ? cell_to_json((Cell){OUTCOME_REJECTED, first->stage, first->cause}) : json_null()},
        {"measured", json_null()},
        {"never_launches", json_boolean(!diagnoses->list->quote)},
        {"build_failure",
         json_text_or_null(first && first->stage == STAGE_COMPILE ? first->quote : "")},
        {"not_checked", json_array()},
        {"violations", violations},
        {"warnings", json_array()},
        {"fixes", json_array()},
        {"messages", diagnoses_to_json(diagnoses)},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}
