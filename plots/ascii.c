#include "plots/ascii.h"

#include "base/memory.h"
#include "plots/caption.h"
#include "plots/raster.h"
#include "plots/row_edges.h"
#include "plots/scale.h"
#include "plots/value_steps.h"

#include <string.h>

enum {
    UNMERGED_ROWS = 48, /* a taller plane shows equal rows once */
    MOST_LINES = 64,
    MOST_RASTER_ROWS = 16384,
    FEWEST_COLUMNS = 16,
    BUILD_WIDTH = 26,

    MOST_ROOMY_COLUMNS = 34, /* so few get a space between them */
};

typedef struct {
    FILE *out;
    const Picture *picture;
    const AsciiStyle *style;
    const Range *x, *y; /* y is NULL for a sweep of one axis */
    Raster raster;
    int margin;
    size_t room;        /* characters for the columns */
    size_t spread;      /* characters for each */
    bool has_builds;    /* beside its rows */
    bool shows_numbers; /* whole, in place of their steps */
} Sheet;

/* The lowest row that is drawn on the same line as `row`. */
static size_t line_start(const Raster *raster, size_t row)
{
    while (raster->rows > UNMERGED_ROWS && row > 0 &&
           memcmp(raster_row(raster, row), raster_row(raster, row - 1), raster->columns) == 0)
        row--;
    return row;
}

static size_t count_lines(const Raster *raster)
{
    size_t lines = 0;
    for (size_t end = raster->rows; end > 0; end = line_start(raster, end - 1))
        lines++;
    return lines;
}

static Phrase axis_label(const Range *range, size_t position)
{
    return value_short_text(range_value(range, position), range->axis->unit);
}

static Phrase line_label(const Sheet *sheet, size_t first_row, size_t last_row)
{
    if (!sheet->y)
        return (Phrase){""};
    size_t first = first_row * sheet->raster.row_step;
    size_t last = raster_bin_end(last_row, sheet->raster.row_step, sheet->y->count);
    if (first == last)
        return axis_label(sheet->y, first);
    return phrase("%s-%s", axis_label(sheet->y, first).text, axis_label(sheet->y, last).text);
}

/* A bin is named by its last value where the axis counts from one step, as threads do. */
static size_t named_position(const Sheet *sheet, size_t column)
{
    size_t step = sheet->raster.column_step;
    bool from_one = !sheet->x->values && sheet->x->first == sheet->x->step;
    return from_one ? raster_bin_end(column, step, sheet->x->count) : column * step;
}

static size_t widest_column_label(const Sheet *sheet)
{
    size_t widest = 0;
    for (size_t column = 0; column < sheet->raster.columns; column++) {
        size_t length = strlen(axis_label(sheet->x, named_position(sheet, column)).text);
        widest = length > widest ? length : widest;
    }
    return widest;
}

static int margin_for(const Range *y)
{
    if (y->count > UNMERGED_ROWS)
        return 2 * (int)strlen(range_value_text(y, y->count - 1).text) + 2;
    int64_t widest = 0;
    for (size_t row = 0; row < y->count; row++)
        widest = number_max(widest, (int64_t)strlen(axis_label(y, row).text));
    return (int)widest + 1;
}

static void lay_out(Sheet *sheet)
{
    sheet->margin = sheet->y ? margin_for(sheet->y) : 0;
    const Sweep *sweep = sheet->picture->sweep;
    sheet->has_builds = sweep->builds && sheet->y && sheet->y == sweep_caps(sweep) &&
                        sheet->y->count <= UNMERGED_ROWS;
    int64_t beside = sheet->margin + 2 + (sheet->has_builds ? BUILD_WIDTH : 0);
    sheet->room = (size_t)number_max((int64_t)sheet->style->width - beside, FEWEST_COLUMNS);
    sheet->raster = raster_make(sheet->picture, sheet->room, MOST_RASTER_ROWS);
    if (count_lines(&sheet->raster) > MOST_LINES) {
        free(sheet->raster.tiles);
        sheet->raster = raster_make(sheet->picture, sheet->room, MOST_LINES);
    }
    size_t labelled = widest_column_label(sheet) + 1;
    size_t columns = sheet->raster.columns;
    size_t roomy = columns <= MOST_ROOMY_COLUMNS && 2 * columns <= sheet->room ? 2 : 1;
    sheet->spread = labelled * columns <= sheet->room ? labelled : roomy;

    const Raster *raster = &sheet->raster;
    if (!sheet->picture->scale || raster->column_step * raster->row_step > 1 ||
        raster->rows > UNMERGED_ROWS)
        return;
    size_t needed = picture_number_width(sheet->picture) + 1;
    sheet->shows_numbers = needed * columns <= sheet->room;
    if (sheet->shows_numbers && needed > sheet->spread)
        sheet->spread = needed;
}

static char symbol_of(const Sheet *sheet, const Ink *ink)
{
    const char *symbols = sheet->style->symbols;
    if (!symbols || !sheet->picture->setup || ink->tone == TONE_VALUE ||
        ink->tone == TONE_NEUTRAL || ink->tone == TONE_ALARM)
        return ink->symbol;
    return symbols[ink->tone == TONE_BAD];
}

static void put_symbol(const Sheet *sheet, const Ink *ink)
{
    static const char *const attributes[] = {[TONE_VALUE] = "36",
                                             [TONE_GOOD] = "36",
                                             [TONE_NEUTRAL] = "2",
                                             [TONE_BAD] = "33",
                                             [TONE_ALARM] = "1;7;31"};
    if (sheet->style->colour)
        fprintf(sheet->out, "\033[%sm%c\033[0m", attributes[ink->tone], symbol_of(sheet, ink));
    else
        fputc(symbol_of(sheet, ink), sheet->out);
}

static void print_lines(const Sheet *sheet)
{
    const Raster *raster = &sheet->raster;
    if (sheet->y)
        fprintf(sheet->out, "%s\n", sheet->y->axis->label);
    for (size_t end = raster->rows; end > 0;) {
        size_t start = line_start(raster, end - 1);
        fprintf(sheet->out, "%*s |", sheet->margin, line_label(sheet, start, end - 1).text);
        for (size_t column = 0; column < raster->columns; column++) {
            const Ink *ink = &sheet->picture->inks[raster_row(raster, start)[column]];
            if (sheet->shows_numbers && ink->tone == TONE_VALUE) {
                fprintf(sheet->out, "%*s", (int)sheet->spread,
                        picture_number_text(sheet->picture, column, start).text);
                continue;
            }
            fprintf(sheet->out, "%*s", (int)sheet->spread - 1, "");
            put_symbol(sheet, ink);
        }
        if (sheet->has_builds)
            fprintf(sheet->out, "  %s",
                    sweep_build_text(&sheet->picture->sweep->builds[start]).text);
        fputc('\n', sheet->out);
        end = start;
    }
}

/* Where they cannot stand beside the rows, they follow the last plane. */
static void print_builds(const Sheet *sheet)
{
    const Sweep *sweep = sheet->picture->sweep;
    if (!sweep->builds || sheet->has_builds || sheet->picture->plane + 1 < sweep_extent(sweep, 2))
        return;
    const Range *caps = sweep_caps(sweep);
    for (size_t i = 0; i < caps->count; i++)
        fprintf(sheet->out, "  maxrregcount %s: %s\n", axis_label(caps, i).text,
                sweep_build_text(&sweep->builds[i]).text);
}

/* Ticks fall on round values: multiples of five where a column is 1, else of a power of two. */
static size_t first_tick(const Sheet *sheet, size_t *period)
{
    const Range *x = sheet->x;
    int64_t stride = x->values ? 0 : number_multiply(x->step, (int64_t)sheet->raster.column_step);
    size_t needed = widest_column_label(sheet) / sheet->spread + 1;
    for (*period = stride == 1 && needed > 1 ? 5 : 1; *period < needed;)
        *period *= 2;
    for (size_t column = 0; stride && column < *period && column < sheet->raster.columns; column++)
        if (range_value(x, named_position(sheet, column)) %
                number_multiply(stride, (int64_t)*period) ==
            0)
            return column;
    return 0;
}

static void print_x_axis(const Sheet *sheet)
{
    FILE *out = sheet->out;
    size_t period;
    size_t first = first_tick(sheet, &period);
    fprintf(out, "%*s +", sheet->margin, "");
    for (size_t column = 0; column < sheet->raster.columns; column++)
        fprintf(out, "%.*s%c", (int)sheet->spread - 1, "--------------------",
                column % period == first ? '+' : '-');
    fputc('\n', out);

    int written = 0;
    for (size_t column = first; column < sheet->raster.columns; column += period) {
        int end = sheet->margin + 2 + (int)((column + 1) * sheet->spread);
        written += fprintf(out, "%*s", end > written ? end - written : 0,
                           axis_label(sheet->x, named_position(sheet, column)).text);
    }
    fprintf(out, "\n%*s%s\n", sheet->margin + 2, "", sheet->x->axis->label);
    if (sheet->raster.column_step * sheet->raster.row_step > 1)
        fprintf(out, "%*s(a character is %zu x %zu launches, and shows the %s)\n",
                sheet->margin + 2, "", sheet->raster.column_step, sheet->raster.row_step,
                sheet->picture->scale ? "most unusual" : "worst");
}

static void print_legend(const Sheet *sheet)
{
    size_t used = 0;
    if (sheet->picture->scale)
        used = (size_t)fprintf(sheet->out, "  %s: %s", sheet->shows_numbers ? "Numbers" : "Scale",
                               sheet->picture->value_label);
    for (size_t i = 0; i < sheet->picture->ink_count; i++) {
        const Ink *ink = &sheet->picture->inks[i];
        size_t count = sheet->raster.cell_counts[i];
        bool is_its_own = sheet->shows_numbers || (ink->label[0] == ink->symbol && !ink->label[1]);
        if ((!count && !sheet->raster.shown[i]) || (ink->tone == TONE_VALUE && is_its_own))
            continue;
        Phrase entry = count ? phrase(" %s (%zu)", ink->label, count) : phrase(" %s", ink->label);
        if (ink->tone == TONE_VALUE)
            entry = phrase(" = %s", ink->label);
        size_t length = strlen(entry.text) + 3;
        if (used && used + length > sheet->style->width) {
            fputc('\n', sheet->out);
            used = 0;
        }
        fputs("  ", sheet->out);
        put_symbol(sheet, ink);
        fputs(entry.text, sheet->out);
        used += length;
    }
    fputc('\n', sheet->out);
}

void ascii_plot(FILE *out, const Picture *plain, const AsciiStyle *style)
{
    Scale scale;
    Picture scaled = picture_with_scale(plain, DIGIT_STEPS, &scale);
    const Picture *picture = &scaled;
    const Sweep *sweep = picture->sweep;
    Sheet sheet = {.out = out,
                   .picture = picture,
                   .style = style,
                   .x = &sweep->ranges[0],
                   .y = sweep->range_count > 1 ? &sweep->ranges[1] : NULL};
    lay_out(&sheet);
    AUTO_FREE char *command = sweep_command_line(sweep);
    fprintf(out, "== %s ==\n%s\n%s\n%s\n\n", picture_title(picture).text, picture->headline.text,
            picture->toolchain.text, command);
    print_lines(&sheet);
    print_x_axis(&sheet);
    print_builds(&sheet);
    fputc('\n', out);
    print_legend(&sheet);
    if (picture->setup)
        text_write_within(out, "  ", caption_of(plain).text.text, (int)style->width);
    if (picture->setup && !sheet.shows_numbers) {
        Table edges =
            picture->scale ? value_steps_table(picture, style->width) : row_edges_table(picture);
        fputc('\n', out);
        table_print(&edges, out, "  ");
        table_release(&edges);
    }
    fputc('\n', out);
    free(sheet.raster.tiles);
}
