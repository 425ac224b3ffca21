#include "audit/compare_wording.h"

#include "audit/groups.h"
#include "base/json.h"
#include "inspect/symbols.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_LINES = 30,
    MOST_PATHS = 3
};

static const char *const figure_labels[BUILD_FIGURE_COUNT] = {"regs", "stack", "shared",
                                                              "largest block", "occupancy %"};

static bool fails(const BuildChange *change)
{
    return change->is_worse && !change->waived;
}

static Phrase change_text(const BuildChange *change)
{
    Phrase place = compare_place(change);
    if (change->kind == BUILD_TARGET)
        return phrase("%s vanished; every GPU still has code", place.text);
    if (change->kind == BUILD_GAP)
        return phrase("There is no kernel image for %s, and the baseline had no such gap",
                      place.text);
    if (change->kind == BUILD_CODE)
        return phrase("%s vanished, which leaves no kernel image for %s", place.text,
                      change->lost_gpus);
    return phrase("On %s, the %s %s from %ld to %ld", place.text, figure_labels[change->kind],
                  change->to < change->from ? "fell" : "rose", change->from, change->to);
}

static char *waiver_of(const BuildChange *change)
{
    char *line = text_format("%s %s/%s", build_change_names[change->kind], change->stem,
                             compare_place(change).text);
    /* A wildcard stands for what a waiver cannot hold. */
    for (char *at = strchr(line, ' ') + 1; *at; at++)
        if (!isascii((unsigned char)*at) || strchr(" #[\\", *at))
            *at = '?';
    if (change->kind < BUILD_FIGURE_COUNT)
        text_append(&line, " %ld %ld", change->from, change->to);
    return line;
}

static json_t *make_row(const void *changes, size_t index)
{
    const BuildChange *change = (const BuildChange *)changes + index;
    const FoundKernel *kernel = change->row->kernel;
    bool is_of_gpu = change->target.capability == UNKNOWN;
    AUTO_FREE char *name = symbols_demangle(kernel->name);
    AUTO_FREE char *waiver = waiver_of(change);
    const JsonField fields[] = {
        {"file", json_text(kernel->file)},
        {"kernel", json_text(name)},
        {"symbol", json_text(kernel->name)},
        {"kind", json_text(build_change_names[change->kind])},
        {"model", json_text_or_null(is_of_gpu ? compare_place(change).text : "")},
        {"target",
         json_text_or_null(target_text(is_of_gpu ? kernel->target : change->target).text)},
        {"from", json_number_or_null(change->from)},
        {"to", json_number_or_null(change->to)},
        {"fails", json_boolean(fails(change))},
        {"waived", json_boolean(change->waived)},
        {"waiver", json_text(waiver)},
        {"text", json_text(change_text(change).text)},
        {"source", json_text("predicted")},
    };
    return json_of_fields(fields, COUNT_OF(fields));
}

static void add_kernel_line(Table *table, const BuildChange *first, const BuildChange *end,
                            bool all)
{
    table_add(table, compare_place(first).text);
    const BuildChange *change = first;
    for (BuildChangeKind kind = 0; kind < BUILD_FIGURE_COUNT; kind++) {
        if (change < end && change->kind == kind) {
            table_add_format(table, "%ld -> %ld%s", change->from, change->to,
                             change->waived ? " (waived)" : "");
            change++;
        } else {
            table_add(table, value_text_or(compare_figure(first->row, kind), "-").text);
        }
    }
    AUTO_FREE char *name =
        all ? symbols_demangle(first->row->kernel->name) : symbols_brief(first->row->kernel->name);
    table_add(table, name);
}

/* Those that fail come first. */
static void add_changed_kernels(const BuildComparison *comparison, bool all, Document *document)
{
    Table table = {.alignment = "lrrrrrl"};
    size_t lines = 0;
    const BuildChange *last = comparison->changes + comparison->change_count;
    table_add(&table, "GPU");
    FOR_EACH (label, figure_labels, BUILD_FIGURE_COUNT)
        table_add(&table, *label);
    table_add(&table, "kernel");
    for (int pass = 0; pass < 2; pass++) {
        for (const BuildChange *first = comparison->changes, *end; first < last;
             first = end + (end == first)) {
            bool any_fails = false;
            for (end = first;
                 end < last && end->row == first->row && end->kind < BUILD_FIGURE_COUNT; end++)
                any_fails |= fails(end);
            if (end > first && any_fails == (pass == 0) && (lines++ < MOST_LINES || all))
                add_kernel_line(&table, first, end, all);
        }
    }
    groups_add_rest(&table, !all && lines > MOST_LINES ? lines - MOST_LINES : 0);
    if (lines)
        document_add_section(document, "Changed kernels", SECTION_TABLE, table);
    else
        table_release(&table);
}

static Table group_changes(const BuildComparison *comparison, bool failing, bool all)
{
    Groups groups = {0};
    FOR_EACH (change, comparison->changes, comparison->change_count)
        if (failing ? fails(change) : !fails(change) && change->kind >= BUILD_FIGURE_COUNT)
            groups_add(&groups, change->row->kernel->name, "%s%s:", change_text(change).text,
                       change->waived ? " (waived)" : "");
    return groups_finish(&groups, all);
}

static Table list_unpaired(const BuildComparison *comparison, bool all)
{
    Groups groups = {0};
    FOR_EACH (symbol, comparison->added.list, comparison->added.count)
        groups_add(&groups, *symbol, "New:");
    FOR_EACH (symbol, comparison->removed.list, comparison->removed.count)
        groups_add(&groups, *symbol, "Gone:");
    return groups_finish(&groups, all);
}

static void add_cases(const BuildComparison *comparison, Document *document)
{
    FOR_EACH (change, comparison->changes, comparison->change_count) {
        AUTO_FREE char *name = waiver_of(change);
        AUTO_FREE char *message = symbols_demangle(change->row->kernel->name);
        text_append(&message, ": %s", change_text(change).text);
        document_add_case(document, "changes", name, fails(change) ? VERDICT_FAIL : VERDICT_PASS,
                          message)
            ->skipped = change->waived;
    }
}

static Phrase summary_of(const BuildComparison *comparison, size_t unjudged)
{
    Phrase counts = phrase("%zu kernel%s compared, with %zu change%s; %zu new, %zu gone.",
                           comparison->compared, text_plural(comparison->compared),
                           comparison->change_count, text_plural(comparison->change_count),
                           comparison->added.count, comparison->removed.count);
    if (unjudged)
        return phrase(
            "%s Some could not be compared, as one build gives no final figures for them.",
            counts.text);
    return phrase("%s%s", counts.text,
                  comparison->compared ? ""
                                       : " The builds have no kernel with code for the same GPU.");
}

Document compare_document(const BuildComparison *comparison, const Audit *before,
                          const Audit *after, AuditDetail detail)
{
    Document document = {
        .title = phrase("shmoo audit --baseline (predicted)"),
        .rows = {"changes", comparison->change_count, make_row, comparison->changes}};
    size_t unjudged = comparison->not_compared;
    FOR_EACH (row, after->rows, after->row_count)
        unjudged += audit_row_verdict(row) == VERDICT_INCOMPLETE;
    Phrase summary = summary_of(comparison, unjudged);
    document.conclusion = unjudged || comparison->compared == 0 ? VERDICT_INCOMPLETE : VERDICT_PASS;
    document_add_case(&document, "shmoo", "the builds were compared", document.conclusion,
                      summary.text);
    const BuildChange *failure = NULL;
    FOR_EACH (change, comparison->changes, comparison->change_count)
        failure = !failure && fails(change) ? change : failure;
    document.conclusion = failure ? VERDICT_FAIL : document.conclusion;
    if (detail == DETAIL_CASES)
        add_cases(comparison, &document);

    bool all = detail == DETAIL_ALL;
    AUTO_FREE char *heading = text_list_join(&after->paths, MOST_PATHS);
    text_append(&heading, " against %s: PREDICTED, not measured", before->paths.list[0]);
    document_add_line(&document, heading, SECTION_LINES, summary.text);
    add_changed_kernels(comparison, all, &document);
    document_add_section(&document, "Targets", SECTION_LINES,
                         group_changes(comparison, false, all));
    document_add_section(&document, "In one build only", SECTION_LINES,
                         list_unpaired(comparison, all));
    audit_add_caveats(after, all, &document);
    json_t *unused = waivers_report_unused(&comparison->waivers, &document);
    Table worse = group_changes(comparison, true, all);
    AUTO_FREE char *waiver = failure ? waiver_of(failure) : NULL;
    if (waiver)
        table_add_format(&worse,
                         "To accept the first, give --allow a file with this line; JSON and CSV "
                         "have the others:\n%s",
                         waiver);
    document_add_section(&document, "Worse", SECTION_ALARM, worse);
    document.json = json_pack("{ss sI sI sI sI so}", "result", verdict_name(document.conclusion),
                              "compared", (json_int_t)comparison->compared, "not_compared",
                              (json_int_t)comparison->not_compared, "added",
                              (json_int_t)comparison->added.count, "removed",
                              (json_int_t)comparison->removed.count, "unused_waiver_lines", unused);
    return document;
}
