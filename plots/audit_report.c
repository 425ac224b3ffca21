#include "plots/audit_report.h"

#include "analysis/audit.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"
#include "inspect/symbols.h"
#include "launch/flags.h"

void audit_report_add(AuditReport *report, const char *path, const FoundKernel *kernel,
                      const Setup *setup, bool runs)
{
    int64_t capability = setup->device.capability;
    Model model = model_for_setup(setup);
    Launch launch = *report->launch;
    Audit audit = runs ? audit_kernel(&model, kernel, &launch)
                       : (Audit){UNKNOWN, CAUSE_NONE, UNKNOWN, UNKNOWN};

    const KernelNeeds *needs = &launch.kernel;
    AUTO_FREE char *name = symbols_demangle(kernel->name);
    AUTO_FREE char *file = escape_copy(path);
    Phrase target = runs && kernel->capability != UNKNOWN
                        ? phrase("sm_%ld%s", kernel->capability, kernel->exact_target ? "a" : "")
                        : (Phrase){""};
    if (!report->rows)
        report->rows = json_array();
    json_array_append_new(
        report->rows,
        json_pack(
            "{so so so so ss so so so so so so so so so ss so ss so}", "file", json_text(file),
            "kernel", json_text(name), "symbol", json_text(kernel->name), "target",
            json_text_or_null(target.text), "model", value_text(capability, UNIT_VERSION).text,
            "regs", json_number_or_null(needs->regs), "static_shared_bytes",
            json_number_or_null(runs ? found_needs(kernel, capability).static_shared_bytes
                                     : UNKNOWN),
            "param_bytes", json_number_or_null(needs->param_bytes), "local_bytes",
            json_number_or_null(needs->local_bytes), "launch_bounds",
            json_number_or_null(needs->launch_bounds), "largest_block",
            json_number_or_null(audit.largest_block), "limited_by",
            json_text_or_null(cause_names[audit.limiter]), "regs_to_cliff",
            json_number_or_null(audit.regs_to_cliff), "block_after_cliff",
            json_number_or_null(audit.after_cliff), "outcome", outcome_names[audit.cell.outcome],
            "cause", json_text_or_null(cause_names[audit.cell.cause]), "source", "predicted",
            "caveat",
            json_text_or_null(runs ? found_caveat(kernel, capability)
                                   : "no compiled code of it for this GPU; PTX is not audited")));
}

static const char *text_in(json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));
    return text ? text : "";
}

static Phrase number_in(json_t *row, const char *key)
{
    json_t *number = json_object_get(row, key);
    return json_is_integer(number) ? value_text(json_integer_value(number), UNIT_COUNT)
                                   : phrase("-");
}

static Phrase cliff_text(json_t *row)
{
    json_int_t more = json_integer_value(json_object_get(row, "regs_to_cliff"));
    if (more == 0)
        return phrase("none");
    return phrase("%s drop%s %s threads to %s",
                  more == 1 ? "one more register" : phrase("%lld more registers", more).text,
                  more == 1 ? "s" : "", number_in(row, "largest_block").text,
                  number_in(row, "block_after_cliff").text);
}

static Result add_row(Document *document, json_t *row, Table *table, Table *failures,
                      Table *caveats)
{
    AUTO_FREE char *name = text_format("%s on %s", text_in(row, "kernel"), text_in(row, "model"));
    bool fails = *text_in(row, "cause");
    bool skipped = text_equal(text_in(row, "outcome"), outcome_names[OUTCOME_SKIPPED]);
    Result result = skipped ? RESULT_INCOMPLETE : RESULT_PASS;
    result = fails ? RESULT_FAIL : result;
    AUTO_FREE char *verdict = text_format("%s: %s%s%spredicted largest block %s", name,
                                          fails ? "cannot launch (" : "", text_in(row, "cause"),
                                          fails ? "); " : "", number_in(row, "largest_block").text);
    AUTO_FREE char *caveat = text_format("%s: %s", name, text_in(row, "caveat"));
    document_add_case(document, text_in(row, "file"), name, result, skipped ? caveat : verdict);
    if (fails)
        table_add(failures, verdict);
    if (*text_in(row, "caveat"))
        table_add(caveats, caveat);
    if (!skipped)
        TABLE_ROW(table, text_in(row, "target"), text_in(row, "model"), number_in(row, "regs").text,
                  number_in(row, "largest_block").text, text_in(row, "limited_by"),
                  cliff_text(row).text, text_in(row, "kernel"));
    return result;
}

Document audit_report_document(AuditReport *report)
{
    Document document = {.title = phrase("shmoo audit (predicted)")};
    Table failures = {.alignment = "l"};
    Table caveats = {.alignment = "l"};
    bool lacks_bounds = false;
    for (size_t next = 0; next < json_array_size(report->rows);) {
        const char *file = text_in(json_array_get(report->rows, next), "file");
        Table table = {.alignment = "llrrlll"};
        TABLE_ROW(&table, "code", "GPU", "regs", "largest block", "limited by", "next cliff",
                  "kernel");
        for (json_t *row;
             (row = json_array_get(report->rows, next)) && text_equal(text_in(row, "file"), file);
             next++) {
            document.result =
                result_worse(document.result, add_row(&document, row, &table, &failures, &caveats));
            lacks_bounds |= json_is_integer(json_object_get(row, "regs")) &&
                            json_is_null(json_object_get(row, "launch_bounds"));
        }
        document_add_section(&document, phrase("%s: PREDICTED, not measured", file).text,
                             SECTION_TABLE, table);
    }
    if (lacks_bounds)
        table_add(&caveats, "Not checked: launch bounds, which no log shows. The binary does.");
    AUTO_FREE char *flags = flags_text(report->launch);
    document_add_section(&document, "Caveats", SECTION_LINES, caveats);
    document_add_section(&document,
                         phrase("Cannot launch %s%s", *flags ? "with " : "at all", flags).text,
                         SECTION_ALARM, failures);
    document.json = json_pack("{ss ss so}", "result", result_name(document.result), "launch", flags,
                              "kernels", report->rows ? report->rows : json_array());
    return document;
}

void audit_report_write_csv(FILE *out, const Document *document)
{
    json_t *rows = json_object_get(document->json, "kernels");
    for (size_t line = 0; line <= json_array_size(rows); line++) {
        json_t *row = json_array_get(rows, line ? line - 1 : 0);
        for (void *at = json_object_iter(row); at;) {
            json_t *value = json_object_iter_value(at);
            if (line == 0)
                fputs(json_object_iter_key(at), out);
            else if (json_is_integer(value))
                fprintf(out, "%lld", json_integer_value(value));
            else if (json_is_string(value))
                escape_csv(out, json_string_value(value));
            at = json_object_iter_next(row, at);
            fputc(at ? ',' : '\n', out);
        }
    }
}
