#include "report/csv.h"

#include "base/escape.h"
#include "base/memory.h"
#include "launch/codes.h"

static const Range *range_on(const Sweep *sweep, const Axis *axis)
{
    for (size_t i = 0; i < sweep->range_count; i++)
        if (sweep->ranges[i].axis == axis)
            return &sweep->ranges[i];
    return NULL;
}

/* Each axis once, in order of first use. */
static size_t find_columns(const Results *results, const Axis **columns)
{
    size_t count = 0;
    FOR_EACH_PART (sweep, results, PART_SWEEP) {
        for (size_t i = 0; i < sweep->range_count; i++) {
            size_t at = 0;
            while (at < count && columns[at] != sweep->ranges[i].axis)
                at++;
            if (at == count)
                columns[count++] = sweep->ranges[i].axis;
        }
    }
    return count;
}

static void write_sweep(FILE *out, const Results *results, const Sweep *sweep,
                        const Axis *const *columns, size_t column_count)
{

    Phrase id = label_id(&sweep->label);
    bool is_one_of_several = results_count(results, PART_SWEEP) > 1;
    for (Span span = {0}; part_next_span(sweep, &span);) {
        Cell cell = span.cell;
        Phrase ending =
            phrase("%s,%s,%s,%s,%s\n", outcome_names[cell.outcome], cause_names[cell.cause],
                   stage_names[cell.stage], code_name(cell.error, results->setup.api).text,
                   setup_source(&results->setup));
        for (size_t index = span.first; index < span.first + span.count && !ferror(out); index++) {
            if (is_one_of_several) {
                escape_csv(out, id.text);
                fputc(',', out);
            }
            for (size_t column = 0; column < column_count; column++) {
                const Range *range = range_on(sweep, columns[column]);
                if (range)
                    fputs(range_value_text(
                              range, sweep_position(sweep, index, (size_t)(range - sweep->ranges)))
                              .text,
                          out);
                fputc(',', out);
            }
            fputs(ending.text, out);
        }
    }
}

void csv_write(FILE *out, const Results *results)
{
    AUTO_FREE const Axis **columns = memory_zeroed(launch_field_count, sizeof(const Axis *));
    size_t column_count = find_columns(results, columns);
    if (results_count(results, PART_SWEEP) > 1)
        fputs("sweep,", out);
    for (size_t column = 0; column < column_count; column++)
        fprintf(out, "%s,", columns[column]->name);
    fputs("outcome,cause,stage,error,source\n", out);
    FOR_EACH_PART (sweep, results, PART_SWEEP)
        write_sweep(out, results, sweep, columns, column_count);
}

void csv_write_objects(FILE *out, json_t *rows)
{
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
            for (size_t i = 0; line > 0 && i < json_array_size(value); i++)
                fprintf(out, "%s%s", i ? " " : "", json_string_value(json_array_get(value, i)));
            at = json_object_iter_next(row, at);
            fputc(at ? ',' : '\n', out);
        }
    }
}
