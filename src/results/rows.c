#include "results/rows.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

size_t kinds_place(Kinds *kinds, Cell cell)
{
    for (size_t i = 0; i < kinds->count; i++)
        if (cell_equal(kinds->list[i], cell))
            return i;
    *ARRAY_PUSH(kinds->list, kinds->count) = cell;
    return kinds->count - 1;
}

static char *row_text(const CellRuns *cells, size_t start, size_t width, Kinds *kinds)
{
    Bytes text;
    FILE *out = text_stream(&text);
    size_t at = start;
    for (const Run *run = cell_runs_find(cells, start); at < start + width; run++) {
        size_t end = run->end < start + width ? run->end : start + width;
        fprintf(out, " %zu*%zu", end - at, kinds_place(kinds, run->cell));
        at = end;
    }
    fclose(out);
    return text.data;
}

void row_list_add(RowList *rows, char *text)
{
    if (rows->pending && !(text && text_equal(text, rows->pending))) {
        json_array_append_new(rows->list, json_sprintf("%zu:%s", rows->repeat, rows->pending));
        rows->repeat = 0;
    }
    free(rows->pending);
    rows->pending = text;
    rows->repeat++;
}

json_t *row_list_finish(RowList *rows)
{
    row_list_add(rows, NULL);
    return rows->list;
}

json_t *rows_to_json(const Sweep *sweep, Kinds *kinds)
{
    RowList rows = {json_array()};
    size_t width = sweep_extent(sweep, 0);
    for (size_t start = 0; start < sweep_size(sweep); start += width)
        row_list_add(&rows, row_text(&sweep->cells, start, width, kinds));
    return row_list_finish(&rows);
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
    CellRuns row = {0};
    bool read = read_runs(kinds, text, width, &row, error) &&
                append_rows(sweep, &row, (size_t)repeat, runs_left, error);
    cell_runs_release(&row);
    return read;
}
