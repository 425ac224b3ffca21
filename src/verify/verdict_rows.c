#include "verify/verdict_rows.h"

#include "base/json.h"
#include "base/memory.h"
#include "launch/flags.h"

#include <string.h>

/* These are the columns of CSV, so a new one goes last. `result` is empty for what was not tested.
 */
static void add_row(json_t *rows, const Setup *setup, const char *kind, const LimitCheck *check,
                    const char *verdict, const char *result)
{
    const JsonField fields[] = {
        {"device", json_text(setup ? setup_device_name(setup).text : "")},
        {"gpu", json_text(setup ? setup->device.name : "")},
        {"kind", json_text(kind)},
        {"id", json_text(check->id.text)},
        {"limit", json_text(check->word ? check->word : "")},
        {"title", json_text(check->title.text)},
        {"documented", json_number_or_null(check->documented)},
        {"reported", json_number_or_null(check->reported)},
        {"measured", json_number_or_null(check->measured)},
        {"verdict", json_keyword(verdict)},
        {"result", json_text(result)},
        {"known_deviation", json_boolean(check->known_deviation)},
        {"why", json_text(check->why.text)},
        {"documented_in", json_text(check->source.text)},
        {"source", json_text(setup ? setup_source(setup) : "")},
    };
    json_array_append_new(rows, json_of_fields(fields, COUNT_OF(fields)));
}

static const char *result_of(bool fails)
{
    return verdict_name(fails ? VERDICT_FAIL : VERDICT_PASS);
}

void verdict_rows_add_device(json_t *rows, const Verification *verification, const Setup *setup)
{
    FOR_EACH (check, verification->limits, verification->limit_count)
        add_row(rows, setup, "limit", check, agreement_names[check->agreement],
                check->agreement == AGREEMENT_NOT_TESTED ? ""
                                                         : result_of(limit_check_fails(check)));
    FOR_EACH (finding, verification->findings, verification->finding_count) {
        LimitCheck row = limit_check_blank(finding->id, "");
        AUTO_FREE char *flags = flags_text(&finding->examples->launch);
        row.why = phrase("%s, the first with %s", text_launches(finding->count).text,
                         *flags ? flags : "no flags");
        row.known_deviation = finding_is_known_deviation(finding);
        add_row(rows, setup, "finding", &row, anomaly_names[finding->anomaly],
                result_of(finding->fails));
    }
    LimitCheck whole = limit_check_blank((Phrase){""}, "");
    whole.why = phrase("%s", verification->incompleteness ? verification->incompleteness : "");
    add_row(rows, setup, "device", &whole, "", verdict_name(verification->conclusion));
}

void verdict_rows_add_cases(json_t *rows, const Document *document)
{
    FOR_EACH (test, document->cases, document->case_count) {
        LimitCheck row = limit_check_blank((Phrase){""}, test->name);
        row.why = phrase("%.*s", (int)strcspn(test->message, "\n"), test->message);
        add_row(rows, NULL, "check", &row, "", verdict_name(test->conclusion));
    }
}

void verdict_rows_add_result(json_t *rows, Verdict conclusion)
{
    LimitCheck blank = limit_check_blank((Phrase){""}, "");
    add_row(rows, NULL, "result", &blank, "", verdict_name(conclusion));
}

static json_t *row_at(const void *rows, size_t index)
{
    return json_incref(json_array_get(rows, index));
}

Rows verdict_rows_of(const json_t *rows)
{
    return (Rows){NULL, json_array_size(rows), row_at, rows};
}
