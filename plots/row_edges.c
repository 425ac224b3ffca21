#include "plots/row_edges.h"

enum {
    MOST_EDGE_LINES = 24,
    MOST_STEP_LINES = 48,
    LABEL_WIDTH = 22 /* of the first column of the table of steps */
};

RowEdge row_edge_of(const Picture *picture, size_t row)
{
    const CellRuns *cells = &picture->sweep->cells;
    size_t first = picture_first_cell(picture, row);
    size_t width = sweep_extent(picture->sweep, 0);
    RowEdge edge = {0};
    bool failed = false;
    size_t at = 0;
    for (const Run *run = cell_runs_find(cells, first); at < width; run++) {
        if (at == edge.end)
            edge.next = run->cell;
        at = run->end - first < width ? run->end - first : width;
        if (cell_works(run->cell))
            edge = (RowEdge){.end = at, .has_holes = failed};
        else
            failed = failed || (edge.end > 0 && run->cell.outcome != OUTCOME_SKIPPED);
    }
    if (edge.next.outcome == OUTCOME_REJECTED)
        edge.next.remark = REMARK_NONE;
    return edge;
}

static bool same_edge(RowEdge a, RowEdge b)
{
    return a.end == b.end && a.has_holes == b.has_holes && cell_equal(a.next, b.next);
}

static void add_line(Table *table, const Sweep *sweep, size_t first_row, size_t last_row,
                     RowEdge edge)
{
    const Range *x = &sweep->ranges[0];
    Phrase last = edge.end ? range_value_text(x, edge.end - 1) : phrase("none");
    Phrase then = phrase("not tried");
    if (edge.end < x->count)
        then = phrase("%s %s", range_value_text(x, edge.end).text, cell_text(edge.next).text);
    if (edge.has_holes)
        then = phrase("%s; some smaller ones fail too", then.text);
    if (sweep->range_count == 1) {
        TABLE_ROW(table, last.text, then.text);
        return;
    }
    Phrase rows = range_value_text(&sweep->ranges[1], first_row);
    if (last_row > first_row)
        rows = phrase("%s-%s", rows.text, range_value_text(&sweep->ranges[1], last_row).text);
    TABLE_ROW(table, rows.text, last.text, then.text);
}

Table row_edges_table(const Picture *picture)
{
    const Sweep *sweep = picture->sweep;
    Table table = {.alignment = sweep->range_count == 1 ? "rl" : "rrl"};
    Phrase heading = phrase("largest %s", sweep->ranges[0].axis->name);
    if (sweep->range_count == 1)
        TABLE_ROW(&table, heading.text, "next value");
    else
        TABLE_ROW(&table, sweep->ranges[1].axis->name, heading.text, "next value");

    size_t height = sweep_extent(sweep, 1);
    size_t row = 0;
    for (size_t lines = 0; row < height && lines < MOST_EDGE_LINES; lines++) {
        size_t first_row = row;
        RowEdge edge = row_edge_of(picture, row++);
        while (row < height && same_edge(edge, row_edge_of(picture, row)))
            row++;
        add_line(&table, sweep, first_row, row - 1, edge);
    }
    if (row < height)
        TABLE_ROW(&table, "...", "", "--format csv has the remaining rows");
    return table;
}

/* "32(64) 21(96)": each value, and the last x that has it. A cell without one ends no step. */
static char *steps_text(const Picture *picture, size_t row)
{
    const Sweep *sweep = picture->sweep;
    size_t first = picture_first_cell(picture, row);
    Bytes text;
    FILE *out = text_stream(&text);
    size_t last = SIZE_MAX;
    for (size_t x = 0; x <= sweep_extent(sweep, 0); x++) {
        bool at_end = x == sweep_extent(sweep, 0);
        double value = at_end ? NAN : part_sample(sweep, first + x).value;
        if (isnan(value) && !at_end)
            continue;
        if (last != SIZE_MAX && value != part_sample(sweep, first + last).value)
            fprintf(out, "%s(%s) ", number_text(part_sample(sweep, first + last).value).text,
                    tick_text(sweep->ranges, last).text);
        last = x;
    }
    fclose(out);
    return text.data;
}

static void add_wrapped(Table *table, const char *label, const char *text, size_t room)
{
    for (; *text && table->count / 2 <= MOST_STEP_LINES; label = "") {
        size_t length = strcspn(text, " ");
        while (text[length + 1] && length + 1 + strcspn(text + length + 1, " ") <= room)
            length += 1 + strcspn(text + length + 1, " ");
        table_add(table, label);
        table_add_format(table, "%.*s", (int)length, text);
        text += length + 1;
    }
}

Table value_steps_table(const Picture *picture, size_t width)
{
    const Sweep *sweep = picture->sweep;
    const Range *y = picture_y_range(picture);
    Table table = {.alignment = "rl"};
    TABLE_ROW(
        &table, y ? y->axis->name : "",
        phrase("%s (up to this value of %s)", sweep->quantity->name, sweep->ranges->axis->name)
            .text);
    size_t height = sweep_extent(sweep, 1);
    for (size_t row = 0, end = 1; row < height && table.count / 2 <= MOST_STEP_LINES; row = end++) {
        AUTO_FREE char *steps = steps_text(picture, row);
        for (; end < height; end++) {
            AUTO_FREE char *next = steps_text(picture, end);
            if (!text_equal(steps, next))
                break;
        }
        Phrase label = y ? tick_span_text(y, row, end - 1) : (Phrase){""};
        add_wrapped(&table, label.text, steps,
                    width > 2 * (size_t)LABEL_WIDTH ? width - LABEL_WIDTH : LABEL_WIDTH);
    }
    if (table.count / 2 > MOST_STEP_LINES)
        TABLE_ROW(&table, "...", "--format csv has the rest");
    return table;
}
