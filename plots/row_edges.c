#include "plots/row_edges.h"

enum {
    MOST_LINES = 24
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
    for (size_t lines = 0; row < height && lines < MOST_LINES; lines++) {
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
