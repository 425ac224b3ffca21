#include "audit/wording.h"

#include "audit/groups.h"
#include "audit/saved.h"
#include "base/json.h"
#include "inspect/symbols.h"
#include "launch/flags.h"

enum {
    NEAR_CLIFF_REGS = 4,
    MOST_NEAR_CLIFF = 10,
    MOST_PATHS = 3
};

typedef struct {
    const AuditRow *first;
    size_t kernels, by_image[IMAGE_COUNT], failing, near_cliff;
    const AuditRow *tightest;
} GpuTally;

Phrase audit_model_text(int64_t capability, const Setup *gpu)
{
    Phrase text = capability == UNKNOWN ? phrase("-") : value_text(capability, UNIT_VERSION);
    return gpu && *gpu->device.name ? phrase("%s (%s)", text.text, gpu->device.name) : text;
}

Phrase audit_gpu_text(const AuditRow *row)
{
    return audit_model_text(row->capability, row->kernel->gpu);
}

/* The compiler then keeps its registers within that block. */
static bool declares_block(const AuditRow *row)
{
    return row->needs.launch_bounds > 0 || shape_is_given(row->needs.required_block);
}

/* A block that a kernel's author chose is less news than one that its registers force. */
static int64_t tightness(const AuditRow *row)
{
    return row->largest_block + (row->largest_block > 0 && declares_block(row) ? UINT16_MAX : 0);
}

static bool is_near_cliff(const Audit *audit, const AuditRow *row)
{
    const Question *question = &audit->question;
    bool is_safe = (question->given & FIELD_AT(block)) &&
                   shape_volume(question->launch.block) <= row->after_cliff;
    return !row->reason && row->regs_to_cliff != UNKNOWN && row->regs_to_cliff <= NEAR_CLIFF_REGS &&
           !is_safe && !declares_block(row);
}

static void count_row(const Audit *audit, const AuditRow *row, GpuTally *tally)
{
    tally->kernels++;
    tally->by_image[row->kernel->image]++;
    tally->failing += row->reason != NULL;
    tally->near_cliff += is_near_cliff(audit, row);
    if (row->largest_block != UNKNOWN &&
        (!tally->tightest || tightness(row) < tightness(tally->tightest)))
        tally->tightest = row;
}

static int by_capability(const void *a, const void *b)
{
    return (int)(((const GpuTally *)a)->first->capability -
                 ((const GpuTally *)b)->first->capability);
}

static void add_gpu_line(Table *table, const GpuTally *tally)
{
    const size_t counts[] = {tally->kernels,
                             tally->by_image[IMAGE_NATIVE],
                             tally->by_image[IMAGE_JIT],
                             tally->by_image[IMAGE_NONE],
                             tally->failing,
                             tally->near_cliff};
    table_add(table, audit_gpu_text(tally->first).text);
    FOR_EACH (count, counts, COUNT_OF(counts))
        table_add_format(table, "%zu", *count);
    AUTO_FREE char *name = symbols_brief(tally->tightest ? tally->tightest->kernel->name : "");
    table_add(table, *name ? phrase("%ld: %s", tally->tightest->largest_block, name).text : "-");
}

static void add_gpu_lines(const Audit *audit, Document *document)
{
    AUTO_FREE GpuTally *tallies = NULL;
    size_t count = 0;
    FOR_EACH (row, audit->rows, audit->row_count) {
        size_t at = 0;
        while (at < count && (tallies[at].first->capability != row->capability ||
                              tallies[at].first->kernel->gpu != row->kernel->gpu))
            at++;
        if (at == count)
            ARRAY_PUSH(tallies, count)->first = row;
        count_row(audit, row, &tallies[at]);
    }
    if (count > 1)
        qsort(tallies, count, sizeof *tallies, by_capability);
    Table table = {.alignment = "lrrrrrrl"};
    TABLE_ROW(&table, "GPU", "kernels", "native", "JIT", "no code", "fail", "near a cliff",
              "lowest block limit");
    FOR_EACH (tally, tallies, count)
        if (tally->first->capability != UNKNOWN)
            add_gpu_line(&table, tally);
    AUTO_FREE char *paths = text_list_join(&audit->paths, MOST_PATHS);
    AUTO_FREE char *heading = text_format("%s: PREDICTED, not measured", paths);
    document_add_section(document, heading, SECTION_TABLE, table);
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

static Table kernel_table(void)
{
    Table table = {.alignment = "llrrlll"};
    TABLE_ROW(&table, "code", "GPU", "regs", "largest block", "limited by", "next cliff", "kernel");
    return table;
}

static void add_kernel_line(Table *table, const AuditRow *row, bool whole)
{
    const FoundKernel *kernel = row->kernel;
    AUTO_FREE char *name = whole ? symbols_demangle(kernel->name) : symbols_brief(kernel->name);
    TABLE_ROW(table,
              kernel->image == IMAGE_NATIVE ? target_text(kernel->target).text
                                            : image_names[kernel->image],
              audit_gpu_text(row).text, value_text_or(row->needs.regs, "-").text,
              value_text_or(row->largest_block, "-").text, cause_names[row->limiter],
              cliff_text(row).text, name);
}

static void add_every_kernel(const Audit *audit, Document *document)
{
    for (const AuditRow *row = audit->rows, *end = row + audit->row_count; row < end;) {
        Table table = kernel_table();
        const char *file = row->kernel->file;
        for (; row < end && row->kernel->file == file; row++)
            add_kernel_line(&table, row, true);
        document_add_section(document, file, SECTION_TABLE, table);
    }
}

/* Instances of one template would fill the list with lines that look the same. */
static bool looks_new(const AuditRow *row, TextList *shown)
{
    AUTO_FREE char *name = symbols_brief(row->kernel->name);
    return shown->count < MOST_NEAR_CLIFF &&
           text_list_add_once(shown,
                              phrase("%ld %ld %s", row->capability, row->needs.regs, name).text);
}

static void add_near_cliff(const Audit *audit, Document *document)
{
    Table table = kernel_table();
    TextList shown = {0};
    size_t count = 0;
    for (int64_t regs = 1; regs <= NEAR_CLIFF_REGS; regs++) {
        FOR_EACH (row, audit->rows, audit->row_count) {
            bool is_near = row->regs_to_cliff == regs && is_near_cliff(audit, row);
            count += is_near;
            if (is_near && looks_new(row, &shown))
                add_kernel_line(&table, row, false);
        }
    }
    groups_add_rest(&table, count - shown.count);
    text_list_release(&shown);
    if (count)
        document_add_section(document, "Near a cliff", SECTION_TABLE, table);
    else
        table_release(&table);
}

static Unchecked all_unchecked(const Audit *audit)
{
    Unchecked unchecked = {.count = 0};
    FOR_EACH (row, audit->rows, audit->row_count)
        unchecked_merge(&unchecked, &row->unchecked);
    return unchecked;
}

void audit_add_caveats(const Audit *audit, bool all, Document *document)
{
    Groups unjudged = {0};
    Groups doubts = {0};
    bool lacks_bounds = false;
    FOR_EACH (row, audit->rows, audit->row_count) {
        if (audit_row_verdict(row) == VERDICT_INCOMPLETE)
            groups_add(&unjudged, row->kernel->name, "%s%s%s.",
                       row->kernel->gpu ? phrase("On %s", audit_gpu_text(row).text).text : "",
                       row->kernel->gpu ? ": " : "", row->caveat);
        else if (row->caveat)
            groups_add(&doubts, row->kernel->name, "Note that %s:", row->caveat);
        lacks_bounds |= row->needs.regs != UNKNOWN && row->needs.launch_bounds == UNKNOWN;
    }
    Table caveats = groups_finish(&doubts, all);
    Unchecked unchecked = all_unchecked(audit);
    if (lacks_bounds)
        table_add(&caveats, "Not checked: launch bounds, required blocks and clusters, which no "
                            "log shows. The binary does.");
    if (unchecked.count)
        table_add_format(&caveats, "Not checked, as not given: %s.",
                         unchecked_text(&unchecked).text);
    document_add_section(document, "Caveats", SECTION_LINES, caveats);
    document_add_section(document, "Could not be judged", SECTION_LINES,
                         groups_finish(&unjudged, all));
}

static void add_failures(const Audit *audit, const char *flags, bool all, Document *document)
{
    Groups failures = {0};
    FOR_EACH (row, audit->rows, audit->row_count) {
        const char *file = row->kernel->file;
        bool is_only_file = audit->paths.count == 1 && text_equal(file, audit->paths.list[0]);
        if (row->reason)
            groups_add(&failures, row->kernel->name, "On %s%s%s: cannot launch (%s)\n%s",
                       audit_gpu_text(row).text, is_only_file ? "" : ", in ",
                       is_only_file ? "" : file, cause_names[row->cell.cause], row->reason);
    }
    AUTO_FREE char *heading = text_format("Cannot launch %s%s", *flags ? "with " : "at all", flags);
    document_add_section(document, heading, SECTION_ALARM, groups_finish(&failures, all));
}

static void add_case(Document *document, const AuditRow *row)
{
    Verdict conclusion = audit_row_verdict(row);
    AUTO_FREE char *name = symbols_demangle(row->kernel->name);
    text_append(&name, " on %s", audit_gpu_text(row).text);
    AUTO_FREE char *message =
        row->reason ? text_format("cannot launch (%s); ", cause_names[row->cell.cause]) : NULL;
    if (conclusion == VERDICT_INCOMPLETE)
        text_append(&message, "%s", row->caveat);
    else
        text_append(&message, "predicted largest block %s",
                    value_text_or(row->largest_block, "-").text);
    if (row->reason)
        text_append(&message, "\n%s", row->reason);
    if (row->unchecked.count)
        text_append(&message, "\nNot checked: %s", unchecked_text(&row->unchecked).text);
    document_add_case(document, row->kernel->file, name, conclusion, message);
}

static json_t *make_row(const void *rows, size_t index)
{
    return saved_row((const AuditRow *)rows + index);
}

Document audit_document(const Audit *audit, AuditDetail detail)
{
    Document document = {.title = phrase("shmoo audit (predicted)"),
                         .rows = {"kernels", audit->row_count, make_row, audit->rows}};
    AUTO_FREE char *flags = flags_text(&audit->question.launch);
    FOR_EACH (row, audit->rows, audit->row_count) {
        document.conclusion = verdict_worse(document.conclusion, audit_row_verdict(row));
        if (detail == DETAIL_CASES)
            add_case(&document, row);
    }
    if (detail == DETAIL_BRIEF || detail == DETAIL_ALL) {
        add_gpu_lines(audit, &document);
        (detail == DETAIL_ALL ? add_every_kernel : add_near_cliff)(audit, &document);
        audit_add_caveats(audit, detail == DETAIL_ALL, &document);
        add_failures(audit, flags, detail == DETAIL_ALL, &document);
    }
    Unchecked unchecked = all_unchecked(audit);
    document.json = json_pack("{ss ss so}", "result", verdict_name(document.conclusion), "launch",
                              flags, "not_checked", unchecked_to_json(&unchecked));
    return document;
}
