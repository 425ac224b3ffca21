/* A document as JSON: its verdict, the command's own members and rows, and the checks. */
#include "report/document.h"

#include "base/json.h"
#include "launch/value.h"

static json_t *device_to_json(const ListedGpu *device)
{
    if (!device)
        return json_null();
    Phrase model = phrase("%s", device->name);
    if (!*model.text && device->capability > 0)
        model = value_text(device->capability, UNIT_VERSION);
    return json_pack("{so so so so so*}", "host",
                     device->host ? json_text(device->host->name) : json_null(), "index",
                     json_number_or_null(device->index), "uuid", json_text_or_null(device->uuid),
                     "model", json_text_or_null(model.text), "run",
                     device->run > 1 ? json_integer((json_int_t)device->run) : NULL);
}

/* NULL for one that JSON leaves out. */
static json_t *check_to_json(const void *list, size_t index)
{
    const Check *check = ((Check *const *)list)[index];
    if (check->is_note || check->is_superseded)
        return NULL;
    AUTO_FREE char *sentence = check_sentence(check);
    const JsonField fields[] = {
        {"kind", json_text(check->kind)},
        {"id", json_text(check->id)},
        {"device", device_to_json(check->device)},
        {"result", json_text(verdict_name(check->verdict))},
        {"waived", json_boolean(check->waived)},
        {"from", json_real_or_null(check->has_figures ? check->from : NAN)},
        {"to", json_real_or_null(check->has_figures ? check->to : NAN)},
        {"unit", json_text_or_null(check->unit ? check->unit : "")},
        {"text", json_text(sentence)},
        {"repro", json_text_or_null(check->repro ? check->repro : "")},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

static void write_rows(FILE *out, const Rows *rows)
{
    const char *separator = "";
    fprintf(out, ",\n \"%s\": [", rows->key);
    for (size_t i = 0; i < rows->count && !ferror(out); i++) {
        json_auto_t *row = rows->make(rows->source, i);
        if (!row)
            continue;
        AUTO_FREE char *text = memory_require(json_dumps(row, JSON_REAL_PRECISION(12)));
        fprintf(out, "%s\n  %s", separator, text);
        separator = ",";
    }
    fputs("\n ]", out);
}

bool document_write_json(FILE *out, const Document *document, Error *error UNUSED)
{
    const Checks *checks = &document->checks;
    json_t *unused = json_array();
    FOR_EACH (waiver, checks->waivers.list, checks->waivers.count)
        if (!waiver->used)
            json_array_append_new(unused, json_integer((json_int_t)waiver->line));
    json_auto_t *head =
        json_pack("{ss so so}", "result", verdict_name(checks_verdict(checks, NULL)), "coverage",
                  json_text_or_null(checks_coverage(checks).text), "unused_waiver_lines", unused);
    json_object_update_missing(head, document->json);
    AUTO_FREE char *text =
        memory_require(json_dumps(head, JSON_INDENT(1) | JSON_REAL_PRECISION(12)));
    fwrite(text, 1, strlen(text) - strlen("\n}"), out);
    if (document->rows.key)
        write_rows(out, &document->rows);
    write_rows(out, &(Rows){"checks", checks->count, check_to_json, checks->list});
    fputs("\n}\n", out);
    return true;
}
