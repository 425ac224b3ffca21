#include "report/summary.h"

#include "base/escape.h"
#include "launch/codes.h"
#include "report/document.h"

static const Range *range_on(const Sweep *sweep, const Axis *axis)
{
    for (size_t i = 0; i < sweep->range_count; i++)
        if (sweep->ranges[i].axis == axis)
            return &sweep->ranges[i];
    return NULL;
}

/* The axes, each once and in order of first use. In a table of several sweeps only those of the
 * first release's probes come before the outcome, so that no column of its tables moves. */
typedef struct {
    const Axis **axes;
    size_t count, leading_count;
    bool has_names, has_values, has_builds;
} Columns;

static void add_axes(const Results *results, bool leading, Columns *columns)
{
    static const char *const released[] = {
        "threads",        "block.x",   "block.y",   "block.z",   "grid.x",        "grid.y",
        "grid.z",         "cluster.x", "cluster.y", "cluster.z", "regs",          "static-shared",
        "dynamic-shared", "params",    "args",      "local",     "launch-bounds", "free-memory"};
    FOR_EACH_PART (sweep, results, PART_SWEEP) {
        columns->has_values |= sweep->quantity != NULL;
        columns->has_builds |= sweep->builds != NULL;
        FOR_EACH (range, sweep->ranges, sweep->range_count) {
            bool is_new = leading == (!columns->has_names || text_find(released, COUNT_OF(released),
                                                                       range->axis->name) >= 0);
            FOR_EACH (known, columns->axes, columns->count)
                is_new = is_new && *known != range->axis;
            if (is_new)
                columns->axes[columns->count++] = range->axis;
        }
    }
}

static Phrase axis_entry(const Sweep *sweep, const Axis *axis, size_t index)
{
    const Range *range = range_on(sweep, axis);
    return range ? range_value_text(range,
                                    sweep_position(sweep, index, (size_t)(range - sweep->ranges)))
                 : (Phrase){""};
}

static void write_numbers(FILE *out, const Sweep *sweep, size_t index, const Columns *columns)
{
    if (columns->has_values)
        fprintf(out, ",%s,%s", number_text(part_sample(sweep, index).value).text,
                number_text(part_sample(sweep, index).spread).text);
    const CappedBuild *build = sweep_build(sweep, index);
    if (columns->has_builds)
        fprintf(out, ",%s,%s", value_text_or(build ? build->regs : UNKNOWN, "").text,
                value_text_or(build ? build->spill_bytes : UNKNOWN, "").text);
}

static void write_sweep(FILE *out, const Setup *setup, const Sweep *sweep, const Columns *columns)
{
    Phrase id = label_id(&sweep->label);
    for (Span span = {0}; part_next_span(sweep, &span);) {
        Cell cell = span.cell;
        Phrase outcome = phrase("%s,%s,%s,%s,%s", outcome_names[cell.outcome],
                                cause_names[cell.cause], stage_names[cell.stage],
                                code_name(cell.error, setup->api).text, setup_source(setup));
        for (size_t index = span.first; index < span.first + span.count && !ferror(out); index++) {
            if (columns->has_names) {
                escape_csv(out, id.text);
                fputc(',', out);
            }
            for (size_t i = 0; i < columns->leading_count; i++)
                fprintf(out, "%s,", axis_entry(sweep, columns->axes[i], index).text);
            fputs(outcome.text, out);
            for (size_t i = columns->leading_count; i < columns->count; i++)
                fprintf(out, ",%s", axis_entry(sweep, columns->axes[i], index).text);
            write_numbers(out, sweep, index, columns);
            fputc('\n', out);
        }
    }
}

void csv_write(FILE *out, const Results *results)
{
    AUTO_FREE const Axis **axes = memory_zeroed(launch_field_count, sizeof(const Axis *));
    Columns columns = {axes, .has_names = results_count(results, PART_SWEEP) > 1};
    add_axes(results, true, &columns);
    columns.leading_count = columns.count;
    add_axes(results, false, &columns);

    fputs(columns.has_names ? "sweep," : "", out);
    for (size_t i = 0; i < columns.leading_count; i++)
        fprintf(out, "%s,", axes[i]->name);
    fputs("outcome,cause,stage,error,source", out);
    for (size_t i = columns.leading_count; i < columns.count; i++)
        fprintf(out, ",%s", axes[i]->name);
    fprintf(out, "%s%s\n", columns.has_values ? ",value,spread" : "",
            columns.has_builds ? ",regs,spill_bytes" : "");
    FOR_EACH_PART (sweep, results, PART_SWEEP)
        write_sweep(out, &results->setup, sweep, &columns);
}

static void write_value(FILE *out, json_t *value)
{
    if (json_is_integer(value))
        fprintf(out, "%lld", json_integer_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "true" : "false", out);
    else if (json_is_string(value))
        escape_csv(out, json_string_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        fprintf(out, "%s%s", i ? " " : "", json_string_value(json_array_get(value, i)));
}

static void write_line(FILE *out, json_t *row, bool is_header)
{
    for (void *at = json_object_iter(row); at;) {
        if (is_header)
            fputs(json_object_iter_key(at), out);
        else
            write_value(out, json_object_iter_value(at));
        at = json_object_iter_next(row, at);
        fputc(at ? ',' : '\n', out);
    }
}

/* The first row's keys become the header. */
bool document_write_csv(FILE *out, const Document *document, Error *error UNUSED)
{
    const Rows *rows = &document->rows;
    for (size_t i = 0; i < rows->count && !ferror(out); i++) {
        json_auto_t *row = rows->make(rows->source, i);
        if (i == 0)
            write_line(out, row, true);
        write_line(out, row, false);
    }
    return true;
}
