#include "plots/csv.h"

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
    for (const Sweep *sweep = results->sweeps; sweep < results->sweeps + results->sweep_count;
         sweep++) {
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
    size_t index = 0;
    Phrase id = label_id(&sweep->label);
    for (const Run *run = sweep->cells.runs; index < sweep_size(sweep) && !ferror(out); run++) {
        Cell cell = run->cell;
        Phrase ending =
            phrase("%s,%s,%s,%s,%s\n", outcome_names[cell.outcome], cause_names[cell.cause],
                   stage_names[cell.stage], code_name(cell.error, results->setup.api).text,
                   setup_source(&results->setup));
        for (; index < run->end && !ferror(out); index++) {
            if (results->sweep_count > 1) {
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
    AUTO_FREE const Axis **columns = memory_zeroed(axis_count, sizeof(const Axis *));
    size_t column_count = find_columns(results, columns);
    if (results->sweep_count > 1)
        fputs("sweep,", out);
    for (size_t column = 0; column < column_count; column++)
        fprintf(out, "%s,", columns[column]->name);
    fputs("outcome,cause,stage,error,source\n", out);
    for (size_t i = 0; i < results->sweep_count; i++)
        write_sweep(out, results, &results->sweeps[i], columns, column_count);
}
