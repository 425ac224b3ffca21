#include "results/rows.h"

#include "base/json.h"

#include <ctype.h>
#include <errno.h>

size_t kinds_place(Kinds *kinds, Cell cell)
{
    for (size_t i = 0; i < kinds->count; i++)
        if (cell_equal(kinds->list[i], cell))
            return i;
    *ARRAY_PUSH(kinds->list, kinds->count) = cell;
    return kinds->count - 1;
}

/* Writes the launches of a part from `first` up to `end`. */
typedef void RowWriter(FILE *out, const Part *part, size_t first, size_t end, void *context);

/* Rows as "REPEAT: ...", each once for all its equal neighbours. */
static json_t *list_rows(const Part *part, RowWriter *write_row, void *context)
{
    json_t *rows = json_array();
    AUTO_FREE char *pending = NULL;
    size_t repeat = 0;
    size_t width = sweep_extent(part, 0);
    for (size_t first = 0; first < sweep_size(part); first += width) {
        Bytes row;
        FILE *out = text_stream(&row);
        write_row(out, part, first, first + width, context);
        fclose(out);
        if (pending && !text_equal(row.data, pending)) {
            json_array_append_new(rows, json_sprintf("%zu:%s", repeat, pending));
            repeat = 0;
        }
        free(pending);
        pending = row.data;
        repeat++;
    }
    json_array_append_new(rows, json_sprintf("%zu:%s", repeat, pending));
    return rows;
}

static void write_cells(FILE *out, const Sweep *sweep, size_t first, size_t end, void *kinds)
{
    for (const Run *run = cell_runs_find(&sweep->cells, first); first < end; run++) {
        size_t next = run->end < end ? run->end : end;
        fprintf(out, " %zu*%zu", next - first, kinds_place(kinds, run->cell));
        first = next;
    }
}

json_t *rows_to_json(const Sweep *sweep, Kinds *kinds)
{
    return list_rows(sweep, write_cells, kinds);
}

/* Reads a number and the one character after it; a space also stands for the end of the text. */
static bool read_number(const char **text, char terminator, int64_t *value)
{
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    *text = *end ? end + 1 : end;
    return errno == 0 && (*end ? *end : ' ') == terminator;
}

bool rows_read_pair(const Kinds *kinds, const char **text, char separator, Trial *pair,
                    Error *error)
{
    int64_t kind;
    if (!read_number(text, separator, &pair->value) || !read_number(text, ' ', &kind) ||
        (size_t)kind >= kinds->count)
        return FAIL_INPUT(error, "a row or a list of trials is damaged");
    pair->cell = kinds->list[kind];
    return pair->cell.outcome != OUTCOME_COUNT ||
           FAIL_UNKNOWN(error, "a cell has an unknown cause or remark");
}

static bool read_runs(const Kinds *kinds, const char *text, size_t width, CellRuns *row,
                      Error *error)
{
    while (*text) {
        Trial run;
        if (!rows_read_pair(kinds, &text, '*', &run, error))
            return false;
        if ((size_t)run.value > width - cell_runs_count(row))
            return FAIL_INPUT(error, "a row is longer than its x axis");
        cell_runs_append(row, run.cell, (size_t)run.value);
    }
    return cell_runs_count(row) == width || FAIL_INPUT(error, "a row is shorter than its x axis");
}

static bool append_rows(Sweep *sweep, const CellRuns *row, size_t repeat, size_t *runs_left,
                        Error *error)
{
    if (row->run_count == 1) {
        cell_runs_append(&sweep->cells, row->runs[0].cell, repeat * cell_runs_count(row));
        return true;
    }
    if (repeat * row->run_count > *runs_left)
        return FAIL_INPUT(error, "it has over %d runs of equal cells, the limit", RUN_LIMIT);
    *runs_left -= repeat * row->run_count;
    for (; repeat > 0; repeat--)
        FOR_EACH (run, row->runs, row->run_count)
            cell_runs_append(&sweep->cells, run->cell,
                             run->end - (run == row->runs ? 0 : run[-1].end));
    return true;
}

bool rows_read(const Kinds *kinds, const char *text, Sweep *sweep, size_t *runs_left, Error *error)
{
    size_t width = sweep_extent(sweep, 0);
    size_t rows_left = (sweep_size(sweep) - cell_runs_count(&sweep->cells)) / width;
    int64_t repeat;
    if (!text || !read_number(&text, ':', &repeat) || (size_t)repeat > rows_left)
        return FAIL_INPUT(error, "its rows do not match its axes");
    SCOPED(CellRuns, cell_runs) row = {0};
    return read_runs(kinds, text, width, &row, error) &&
           append_rows(sweep, &row, (size_t)repeat, runs_left, error);
}

static const struct {
    const char *key;
    size_t offset;
} columns[] = {
    {"values", offsetof(Sample, value)},
    {"spread", offsetof(Sample, spread)},
    {"reported", offsetof(Sample, reported)},
    {"sm", offsetof(Sample, sm)},
};

static double *figure_at(const Part *part, size_t index, size_t offset)
{
    return (double *)((char *)&part->samples[index] + offset);
}

static bool same_figure(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* " 3*32 21 -": a count before a repeated figure, and a dash for none. */
static void write_figures(FILE *out, const Part *part, size_t first, size_t end,
                          void *column_offset)
{
    size_t offset = *(const size_t *)column_offset;
    for (size_t at = first, next = at; at < end; at = next) {
        double figure = *figure_at(part, at, offset);
        while (next < end && same_figure(*figure_at(part, next, offset), figure))
            next++;
        fprintf(out, " %s%s", next - at > 1 ? phrase("%zu*", next - at).text : "",
                isnan(figure) ? "-" : number_text(figure).text);
    }
}

static bool has_figure(const Part *part, size_t offset)
{
    if (!part->samples)
        return false;
    for (size_t i = 0; i < sweep_size(part); i++)
        if (!isnan(*figure_at(part, i, offset)))
            return true;
    return false;
}

json_t *series_to_json(const Part *part)
{
    json_t *series =
        json_pack("{ss ss}", "quantity", part->quantity->name, "unit", part->quantity->unit);
    FOR_EACH (column, columns, COUNT_OF(columns))
        if (has_figure(part, column->offset))
            json_object_set_new(series, column->key,
                                list_rows(part, write_figures, &(size_t){column->offset}));
    return series;
}

bool series_read_quantity(json_t *series, Part *part, Error *error)
{
    const char *name;
    return !series || (json_read(series, error, "{ss}", "quantity", &name) &&
                       quantity_parse(name, &part->quantity, error));
}

/* Moves past one item of a row. */
static bool read_item(const char **text, size_t *count, double *figure)
{
    char *end = NULL;
    const char *at = *text + strspn(*text, " ");
    *count = 1;
    if (at[strspn(at, "0123456789")] == '*') {
        *count = strtoul(at, &end, 10);
        at = end + 1;
    }
    *figure = isdigit((unsigned char)*at) ? strtod(at, &end) : NAN;
    *text = isnan(*figure) ? at + (*at == '-') : end;
    return *text > at && !(*figure > 1e15) && (!**text || **text == ' ');
}

static bool read_figure_row(const char *text, size_t offset, Part *part, size_t *filled)
{
    size_t width = sweep_extent(part, 0);
    char *end;
    size_t repeat = text ? strtoul(text, &end, 10) : 0;
    if (repeat == 0 || *end != ':' || repeat > (sweep_size(part) - *filled) / width)
        return false;
    size_t at = 0;
    for (text = end + 1; *text;) {
        size_t count;
        double figure;
        if (!read_item(&text, &count, &figure) || count > width - at)
            return false;
        for (; count > 0; count--, at++)
            for (size_t row = 0; row < repeat; row++)
                *figure_at(part, *filled + row * width + at, offset) = figure;
    }
    *filled += repeat * width;
    return at == width;
}

bool series_read_samples(json_t *series, Part *part, size_t *total, Error *error)
{
    if (!series)
        return true;
    *total += sweep_size(part);
    if (*total > SAMPLE_LIMIT)
        return FAIL_INPUT(error, "the file has over %d values, the limit", SAMPLE_LIMIT);
    part_clear_samples(part);
    FOR_EACH (column, columns, COUNT_OF(columns)) {
        json_t *rows = json_object_get(series, column->key);
        size_t filled = 0;
        bool read = true;
        for (size_t i = 0; read && i < json_array_size(rows); i++)
            read = read_figure_row(json_string_value(json_array_get(rows, i)), column->offset, part,
                                   &filled);
        if (rows && (!read || filled != sweep_size(part)))
            return FAIL_INPUT(error, "the %s of its series are damaged, or do not match its axes",
                              column->key);
    }
    return true;
}
