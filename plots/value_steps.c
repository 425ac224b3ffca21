#include "plots/value_steps.h"

#include "base/memory.h"
#include "results/sweep.h"

#include <string.h>

enum {
    MOST_LINES = 48,
    LABEL_WIDTH = 22 /* that is kept for the first column */
};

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
            fprintf(
                out, "%s(%s) ", number_text(part_sample(sweep, first + last).value).text,
                value_short_text(range_value(sweep->ranges, last), sweep->ranges->axis->unit).text);
        last = x;
    }
    fclose(out);
    return text.data;
}

static void add_wrapped(Table *table, const char *label, const char *text, size_t room)
{
    for (; *text && table->count / 2 <= MOST_LINES; label = "") {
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
    const Range *y = sweep->range_count > 1 ? &sweep->ranges[1] : NULL;
    Table table = {.alignment = "rl"};
    TABLE_ROW(
        &table, y ? y->axis->name : "",
        phrase("%s (up to this value of %s)", sweep->quantity->name, sweep->ranges->axis->name)
            .text);
    size_t height = sweep_extent(sweep, 1);
    for (size_t row = 0, end = 1; row < height && table.count / 2 <= MOST_LINES; row = end++) {
        AUTO_FREE char *steps = steps_text(picture, row);
        for (; end < height; end++) {
            AUTO_FREE char *next = steps_text(picture, end);
            if (!text_equal(steps, next))
                break;
        }
        Phrase label = y ? value_short_text(range_value(y, row), y->axis->unit) : (Phrase){""};
        if (y && end > row + 1)
            label = phrase("%s-%s", label.text,
                           value_short_text(range_value(y, end - 1), y->axis->unit).text);
        add_wrapped(&table, label.text, steps,
                    width > 2 * (size_t)LABEL_WIDTH ? width - LABEL_WIDTH : LABEL_WIDTH);
    }
    if (table.count / 2 > MOST_LINES)
        TABLE_ROW(&table, "...", "--format csv has the rest");
    return table;
}
