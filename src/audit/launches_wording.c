#include "audit/launches_wording.h"

#include "audit/groups.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/memory.h"
#include "inspect/libraries.h"
#include "inspect/symbols.h"
#include "launch/flags.h"

#define LIBRARY_CAVEAT                                                                             \
    "These are the launches that the program made on one GPU. A library may choose\n"              \
    "other kernels and shapes on another, and so avoid a failure or meet a new one."

static const char *name_of(const LaunchRow *row)
{
    return *row->recorded->kernel ? row->recorded->kernel : UNNAMED;
}

/* How it was started. The caller frees it. */
static char *launch_text(const LaunchRow *row)
{
    Launch launch = row->recorded->launch;
    launch.kernel = launch_smallest().kernel;
    char *flags = flags_text(&launch);
    if (row->recorded->is_only_optin)
        text_append(&flags, " (never launched)");
    if (!*flags)
        text_append(&flags, "--block 1");
    return flags;
}

static void add_gpu_lines(const LaunchAudit *audit, Document *document)
{
    Table table = {.alignment = "lrrrr"};
    TABLE_ROW(&table, "GPU", "different launches", "work", "fail", "not judged");
    FOR_EACH (gpu, audit->request.gpus, audit->request.gpu_count) {
        size_t counts[VERDICT_FAIL + 1] = {0};
        size_t all = 0;
        FOR_EACH (row, audit->rows, audit->row_count) {
            counts[launch_row_conclusion(row)] += row->gpu == gpu;
            all += row->gpu == gpu;
        }
        TABLE_ROW(&table, audit_model_text(gpu->device.capability, gpu).text,
                  phrase("%zu", all).text, phrase("%zu", counts[VERDICT_PASS]).text,
                  phrase("%zu", counts[VERDICT_FAIL]).text,
                  phrase("%zu", counts[VERDICT_INCOMPLETE]).text);
    }
    AUTO_FREE char *heading =
        text_format("The launches in %s: PREDICTED, not measured", audit->path);
    document_add_section(document, heading, SECTION_TABLE, table);
}

static Phrase gpu_text(const LaunchRow *row)
{
    return audit_model_text(row->gpu->device.capability, row->gpu);
}

static void add_every_launch(const LaunchAudit *audit, Document *document)
{
    Table table = {.alignment = "llrrll"};
    TABLE_ROW(&table, "result", "GPU", "regs", "count", "launch", "kernel");
    FOR_EACH (row, audit->rows, audit->row_count) {
        AUTO_FREE char *launch = launch_text(row);
        AUTO_FREE char *name = symbols_demangle(name_of(row));
        TABLE_ROW(&table, verdict_name(launch_row_conclusion(row)), gpu_text(row).text,
                  value_text_or(row->has_own_needs ? row->verdict.needs.regs : UNKNOWN, "-").text,
                  phrase("%ld", row->recorded->count).text, launch, name);
    }
    document_add_section(document, "Every launch", SECTION_TABLE, table);
}

/* What limits the trust in a verdict. The caller frees it; it may be NULL. */
static char *caveat_of(const LaunchRow *row)
{
    const RecordedLaunch *recorded = row->recorded;
    bool is_rebuilt = row->has_own_needs &&
                      text_equal(row->verdict.kernel->file, recorded->module) &&
                      launch_record_module_bytes(recorded->module) != recorded->module_bytes;
    const char *const caveats[] = {
        row->verdict.caveat,
        row->has_own_needs || recorded->capability == row->gpu->device.capability
            ? NULL
            : "it is judged by the resources that were recorded, and is assumed to be compiled "
              "anew for each GPU",
        recorded->optin_is_the_most
            ? "it opted in to all that its GPU allows, and is taken to do so on any"
            : NULL,
        is_rebuilt ? "its module has changed since the launches were recorded" : NULL,
        row->has_own_needs && !text_equal(row->verdict.kernel->file, recorded->module)
            ? "its resources are those of a kernel of the same name in the files that were given"
            : NULL,
    };
    char *text = NULL;
    FOR_EACH (caveat, caveats, row->gap ? 0 : COUNT_OF(caveats))
        if (*caveat)
            text_append(&text, "%s%s", text ? "; " : "", *caveat);
    return text;
}

Phrase launches_gap_in(const LaunchRecord *record)
{
    if (record->unrecorded > 0)
        return phrase("The table was full, so the record lacks %s.",
                      text_launches((size_t)record->unrecorded).text);
    if (record->unwatched_processes > 0)
        return phrase("%ld of the program's processes could not be watched.",
                      record->unwatched_processes);
    if (record->failed_calls > 0)
        return phrase("%ld of the program's calls failed where it was recorded, and the record has "
                      "only what worked.",
                      record->failed_calls);
    if (record->program_failed)
        return phrase("The program failed, so it may not have made all its launches.");
    return phrase("%s", record->count ? "" : "The record holds no launch.");
}

static void add_findings(const LaunchAudit *audit, bool all, Document *document)
{
    Groups doubts = {0};
    Groups gaps = {0};
    Groups failures = {0};
    FOR_EACH (row, audit->rows, audit->row_count) {
        AUTO_FREE char *caveat = caveat_of(row);
        const char *module = library_short_path(row->recorded->module);
        if (caveat)
            groups_add(&doubts, name_of(row), "Note that %s:", caveat);
        if (row->gap)
            groups_add(&gaps, name_of(row), "On %s: %s.", gpu_text(row).text, row->gap);
        else if (row->verdict.reason)
            groups_add(&failures, name_of(row), "On %s%s%s: %s\n%s", gpu_text(row).text,
                       *module ? ", in " : "", module, cause_names[row->verdict.cell.cause],
                       row->verdict.reason);
    }
    Table caveats = groups_finish(&doubts, all);
    Table unjudged = groups_finish(&gaps, all);
    table_add(&caveats, LIBRARY_CAVEAT);
    if (*launches_gap_in(&audit->record).text)
        table_add(&unjudged, launches_gap_in(&audit->record).text);
    document_add_section(document, "Caveats", SECTION_LINES, caveats);
    document_add_section(document, "Could not be judged", SECTION_LINES, unjudged);
    document_add_section(document, "Would fail", SECTION_ALARM, groups_finish(&failures, all));
}

static void add_case(Document *document, const LaunchRow *row)
{
    AUTO_FREE char *launch = launch_text(row);
    AUTO_FREE char *name = symbols_demangle(name_of(row));
    text_append(&name, " with %s on %s", launch, gpu_text(row).text);
    const char *unjudged_reason = row->gap ? row->gap : row->verdict.reason;
    document_add_case(document, *row->recorded->module ? row->recorded->module : "in no file", name,
                      launch_row_conclusion(row),
                      unjudged_reason ? unjudged_reason : "predicted to launch");
}

/* These are the columns of CSV too, so a new one goes last. */
static json_t *make_row(const void *rows, size_t index)
{
    const LaunchRow *row = (const LaunchRow *)rows + index;
    const AuditRow *verdict = &row->verdict;
    AUTO_FREE char *file = escape_copy(verdict->kernel->file);
    AUTO_FREE char *name = symbols_demangle(row->recorded->kernel);
    AUTO_FREE char *launch = launch_text(row);
    AUTO_FREE char *caveat = row->gap ? text_copy(row->gap) : caveat_of(row);
    const JsonField fields[] = {
        {"file", json_text_or_null(file)},
        {"kernel", json_text_or_null(name)},
        {"symbol", json_text_or_null(row->recorded->kernel)},
        {"model", json_text(value_text(verdict->capability, UNIT_VERSION).text)},
        {"gpu", json_text_or_null(row->gpu->device.name)},
        {"launch", json_text(launch)},
        {"count", json_integer(row->recorded->count)},
        {"code", json_text_or_null(row->has_own_needs ? image_names[verdict->kernel->image] : "")},
        {"regs", json_number_or_null(verdict->needs.regs)},
        {"needs_from", json_text(row->has_own_needs ? "module" : "record")},
        {"outcome", json_text(outcome_names[row->gap ? OUTCOME_SKIPPED : verdict->cell.outcome])},
        {"cause", json_text_or_null(row->gap ? "" : cause_names[verdict->cell.cause])},
        {"reason", json_text_or_null(verdict->reason ? verdict->reason : "")},
        {"source", json_text("predicted")},
        {"caveat", json_text_or_null(caveat ? caveat : "")},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

Document launches_document(const LaunchAudit *audit, AuditDetail detail)
{
    Phrase gap = launches_gap_in(&audit->record);
    Document document = {.title = phrase("shmoo audit --launches (predicted)"),
                         .rows = {"launches", audit->row_count, make_row, audit->rows},
                         .conclusion = *gap.text ? VERDICT_INCOMPLETE : VERDICT_PASS};
    if (*gap.text)
        document_add_case(&document, audit->path, "the record is whole", VERDICT_INCOMPLETE,
                          gap.text);
    FOR_EACH (row, audit->rows, audit->row_count) {
        document.conclusion = verdict_worse(document.conclusion, launch_row_conclusion(row));
        if (detail == DETAIL_CASES)
            add_case(&document, row);
    }
    if (detail == DETAIL_BRIEF || detail == DETAIL_ALL) {
        add_gpu_lines(audit, &document);
        if (detail == DETAIL_ALL)
            add_every_launch(audit, &document);
        add_findings(audit, detail == DETAIL_ALL, &document);
    }
    AUTO_FREE char *caveat = text_replace(LIBRARY_CAVEAT, "\n", " ");
    document.json = json_pack("{ss ss so}", "result", verdict_name(document.conclusion), "caveat",
                              caveat, "gap", json_text_or_null(gap.text));
    return document;
}
