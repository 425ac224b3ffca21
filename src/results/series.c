#include "results/series.h"

#include "base/memory.h"
#include "results/rows.h"
#include "results/sweep.h"

#include <ctype.h>
#include <string.h>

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
static char *row_text(const Part *part, size_t first, size_t offset)
{
    Bytes text;
    FILE *out = text_stream(&text);
    size_t end = first + sweep_extent(part, 0);
    for (size_t at = first, next = at; at < end; at = next) {
        double figure = *figure_at(part, at, offset);
        while (next < end && same_figure(*figure_at(part, next, offset), figure))
            next++;
        fprintf(out, " %s%s", next - at > 1 ? phrase("%zu*", next - at).text : "",
                isnan(figure) ? "-" : number_text(figure).text);
    }
    fclose(out);
    return text.data;
}

static bool has_figure(const Part *part, size_t offset)
{
    for (size_t i = 0; part->samples && i < sweep_size(part); i++)
        if (!isnan(*figure_at(part, i, offset)))
            return true;
    return false;
}

json_t *series_to_json(const Part *part)
{
    json_t *series =
        json_pack("{ss ss}", "quantity", part->quantity->name, "unit", part->quantity->unit);
    FOR_EACH (column, columns, COUNT_OF(columns)) {
        if (!has_figure(part, column->offset))
            continue;
        RowList rows = {json_array()};
        for (size_t first = 0; first < sweep_size(part); first += sweep_extent(part, 0))
            row_list_add(&rows, row_text(part, first, column->offset));
        json_object_set_new(series, column->key, row_list_finish(&rows));
    }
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

static bool read_row(const char *text, size_t offset, Part *part, size_t *filled)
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

bool series_read_samples(json_t *series, Part *part, Error *error)
{
    part_clear_samples(part);
    FOR_EACH (column, columns, COUNT_OF(columns)) {
        json_t *rows = json_object_get(series, column->key);
        size_t filled = 0;
        bool read = true;
        for (size_t i = 0; read && i < json_array_size(rows); i++)
            read =
                read_row(json_string_value(json_array_get(rows, i)), column->offset, part, &filled);
        if (rows && (!read || filled != sweep_size(part)))
            return FAIL_INPUT(error, "the %s of its series are damaged, or do not match its axes",
                              column->key);
    }
    return true;
}
