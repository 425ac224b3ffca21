#include "audit/wording.h"

#include "base/json.h"
#include "launch/flags.h"

/* As flags, less those that have a column of their own. */
static char *declarations_of(const AuditRow *row)
{
    Launch declared = launch_smallest();
    Launch base = declared;
    declared.kernel = row->needs;
    base.kernel.regs = row->needs.regs;
    base.kernel.static_shared_bytes = row->needs.static_shared_bytes;
    base.kernel.param_bytes = row->needs.param_bytes;
    base.kernel.local_bytes = row->needs.local_bytes;
    base.kernel.launch_bounds = row->needs.launch_bounds;
    return flags_difference(&base, &declared);
}

/* These are the columns of CSV too, so a new one goes last. */
static json_t *row_to_json(const AuditRow *row)
{
    AUTO_FREE char *declarations = declarations_of(row);
    const JsonField fields[] = {
        {"file", json_text(row->file)},
        {"kernel", json_text(row->name)},
        {"symbol", json_text(row->symbol)},
        {"target", json_text_or_null(row->target)},
        {"model", json_text(value_text(row->capability, UNIT_VERSION).text)},
        {"regs", json_number_or_null(row->needs.regs)},
        {"static_shared_bytes", json_number_or_null(row->needs.static_shared_bytes)},
        {"param_bytes", json_number_or_null(row->needs.param_bytes)},
        {"local_bytes", json_number_or_null(row->needs.local_bytes)},
        {"launch_bounds", json_number_or_null(row->needs.launch_bounds)},
        {"largest_block", json_number_or_null(row->largest_block)},
        {"limited_by", json_text_or_null(cause_names[row->limiter])},
        {"regs_to_cliff", json_number_or_null(row->regs_to_cliff)},
        {"block_after_cliff", json_number_or_null(row->after_cliff)},
        {"outcome", json_text(outcome_names[row->cell.outcome])},
        {"cause", json_text_or_null(cause_names[row->cell.cause])},
        {"source", json_text("predicted")},
        {"caveat", json_text_or_null(row->caveat ? row->caveat : "")},
        {"declarations", json_text_or_null(declarations)},
        {"reason", json_text_or_null(row->reason ? row->reason : "")},
        {"not_checked", unchecked_to_json(&row->unchecked)},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

static Phrase cliff_text(const AuditRow *row)
{
    int64_t more = row->regs_to_cliff;
    if (more == UNKNOWN)
        return phrase("none");
    return phrase("%s %ld threads to %ld",
                  more == 1 ? "one more register drops"
                            : phrase("%ld more registers drop", more).text,
                  row->largest_block, row->after_cliff);
}

static void add_row(Document *document, const AuditRow *row, Table *table, Table *failures,
                    Table *caveats)
{
    Conclusion conclusion = audit_row_conclusion(row);
    Phrase model = value_text(row->capability, UNIT_VERSION);
    Phrase largest = value_text_or(row->largest_block, "-");
    AUTO_FREE char *name = text_format("%s on %s", row->name, model.text);
    AUTO_FREE char *verdict = text_format(
        "%s: %spredicted largest block %s", name,
        row->reason ? phrase("cannot launch (%s); ", cause_names[row->cell.cause]).text : "",
        largest.text);
    AUTO_FREE char *caveat = row->caveat ? text_format("%s: %s", name, row->caveat) : NULL;
    if (row->reason) {
        text_append(&verdict, "\n%s", row->reason);
        table_add(failures, verdict);
    }
    if (row->unchecked.count)
        text_append(&verdict, "\nNot checked: %s", unchecked_text(&row->unchecked).text);
    document_add_case(document, row->file, name, conclusion,
                      conclusion == CONCLUSION_INCOMPLETE ? caveat : verdict);
    document->conclusion = conclusion_worse(document->conclusion, conclusion);
    if (caveat)
        table_add(caveats, caveat);
    if (row->largest_block != UNKNOWN)
        TABLE_ROW(table, row->target, model.text, value_text_or(row->needs.regs, "-").text,
                  largest.text, cause_names[row->limiter], cliff_text(row).text, row->name);
    json_array_append_new(document->rows, row_to_json(row));
}

Document audit_document(const Audit *audit)
{
    Document document = {.title = phrase("shmoo audit (predicted)"), .rows = json_array()};
    Table failures = {.alignment = "l"};
    Table caveats = {.alignment = "l"};
    bool lacks_bounds = false;
    Unchecked unchecked = {.count = 0};
    for (const AuditRow *row = audit->rows, *end = row + audit->row_count; row < end;) {
        AUTO_FREE char *heading = text_format("%s: PREDICTED, not measured", row->file);
        Table table = {.alignment = "llrrlll"};
        TABLE_ROW(&table, "code", "GPU", "regs", "largest block", "limited by", "next cliff",
                  "kernel");
        for (const char *file = row->file; row < end && text_equal(row->file, file); row++) {
            add_row(&document, row, &table, &failures, &caveats);
            unchecked_merge(&unchecked, &row->unchecked);
            lacks_bounds |= row->needs.regs != UNKNOWN && row->needs.launch_bounds == UNKNOWN;
        }
        document_add_section(&document, heading, SECTION_TABLE, table);
    }
    if (lacks_bounds)
        table_add(&caveats, "Not checked: launch bounds, required blocks and clusters, which no "
                            "log shows. The binary does.");
    if (unchecked.count)
        table_add_format(&caveats, "Not checked, as not given: %s.",
                         unchecked_text(&unchecked).text);
    AUTO_FREE char *flags = flags_text(&audit->question.launch);
    AUTO_FREE char *heading = text_format("Cannot launch %s%s", *flags ? "with " : "at all", flags);
    document_add_section(&document, "Caveats", SECTION_LINES, caveats);
    document_add_section(&document, heading, SECTION_ALARM, failures);
    document.json =
        json_pack("{ss ss so so}", "result", conclusion_name(document.conclusion), "launch", flags,
                  "not_checked", unchecked_to_json(&unchecked), "kernels", document.rows);
    return document;
}
