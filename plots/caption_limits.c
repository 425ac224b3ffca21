#include "plots/caption_limits.h"

#include "base/memory.h"
#include "plots/row_edges.h"
#include <string.h>

enum {
    PATTERN_LIMIT_CELLS = 1 << 20
};

typedef struct {
    const Picture *picture;
    const Range *x, *y; /* y is NULL for a sweep of one axis */
    size_t height;      /* up to the last row in which anything works */
    RowEdge first, last;
    size_t first_rows, last_rows; /* that share those edges */
    size_t step_count;
    bool has_holes;
    bool rises, falls;
} Outline;

Phrase caption_amount(const Range *range, size_t position)
{
    const char *noun = range->axis->noun;
    Phrase value = range_value_text(range, position);
    if (!noun)
        return phrase("%s = %s", range->axis->label, value.text);
    return phrase("%s %.*s", value.text, (int)strlen(noun) - (range_value(range, position) == 1),
                  noun);
}

static const char *name_of(const Range *range)
{
    return range->axis->noun ? range->axis->noun : range->axis->label;
}

static Cell cell_at(const Picture *picture, size_t column, size_t row)
{
    return cell_runs_find(&picture->sweep->cells, picture_first_cell(picture, row) + column)->cell;
}

/* That is no upper limit. */
static bool is_indivisible(const Range *range, Cell cell)
{
    return cell.cause == CAUSE_CLUSTER && text_starts_with(range->axis->name, "grid");
}

static Outline outline_of(const Picture *picture)
{
    const Sweep *sweep = picture->sweep;
    Outline outline = {picture, sweep->ranges, sweep->range_count > 1 ? sweep->ranges + 1 : NULL,
                       sweep_extent(sweep, 1)};
    while (row_edge_of(picture, outline.height - 1).end == 0)
        outline.height--;
    for (size_t row = 0; row < outline.height; row++) {
        RowEdge edge = row_edge_of(picture, row);
        bool is_step = row == 0 || edge.end != outline.last.end;
        size_t start =
            range_value(outline.x, 0) == 0 && cell_at(picture, 0, row).cause == CAUSE_ZERO_DIM;
        outline.has_holes |= edge.has_holes || edge.end == 0 ||
                             !cell_works(cell_at(picture, start, row)) ||
                             (edge.end < outline.x->count && is_indivisible(outline.x, edge.next));
        outline.rises |= row > 0 && edge.end > outline.last.end;
        outline.falls |= row > 0 && edge.end < outline.last.end;
        outline.step_count += is_step;
        outline.first = row == 0 ? edge : outline.first;
        outline.first_rows += outline.step_count == 1;
        outline.last_rows = is_step ? 1 : outline.last_rows + 1;
        outline.last = edge;
    }
    outline.has_holes |= (outline.rises && outline.falls) ||
                         (outline.y && outline.height < outline.y->count &&
                          is_indivisible(outline.y, cell_at(picture, 0, outline.height)));
    return outline;
}

/* A plane's steps may be coarse, and a search on the same launch then has the limit itself. */
static Phrase exact_limit(const Outline *outline, const Range *range, size_t end)
{
    const Sweep *sweep = outline->picture->sweep;
    const Results *results = outline->picture->source;
    int64_t last = range_value(range, end - 1);
    FOR_EACH_PART (edge, results, PART_EDGE)
        if (edge->axis == range->axis && launch_equal(&edge->base, &sweep->base) &&
            edge_finding(edge).state == EDGE_FOUND && edge_last(edge) > last &&
            edge_last(edge) < range_value(range, end))
            return phrase(" (the exact limit is %s)", edge_value_text(edge).text);
    return range_value(range, end) - last > 1
               ? phrase(" (next tried: %s)", range_value_text(range, end).text)
               : (Phrase){""};
}

static Phrase span_text(const Outline *outline, const Range *range, size_t end)
{
    if (end == range->count)
        return phrase("%s (the most tried)", caption_amount(range, end - 1).text);
    return phrase("%s%s", caption_amount(range, end - 1).text,
                  exact_limit(outline, range, end).text);
}

static Caption describe_rectangle(const Outline *outline, size_t rejected)
{
    const Range *x = outline->x;
    const Range *y = outline->y;
    bool ends_in_x = outline->first.end < x->count;
    bool ends_in_y = y && outline->height < y->count;
    if (!ends_in_x && !ends_in_y)
        return (Caption){phrase("every launch %sworks, up to %s%s%s",
                                rejected ? "but the empty ones " : "",
                                caption_amount(x, x->count - 1).text, y ? " and " : "",
                                y ? caption_amount(y, y->count - 1).text : ""),
                         true};
    if (ends_in_x && ends_in_y)
        return (Caption){phrase("works up to %s and %s",
                                span_text(outline, x, outline->first.end).text,
                                span_text(outline, y, outline->height).text)};
    const Range *limited = ends_in_y ? y : x;
    const Range *other = ends_in_x ? y : x;
    size_t end = ends_in_x ? outline->first.end : outline->height;
    Cell next = ends_in_x ? outline->first.next : cell_at(outline->picture, 0, end);
    return (Caption){phrase("works up to %s%s%s; beyond that, rejected: %s",
                            span_text(outline, limited, end).text, other ? ", for any " : "",
                            other ? other->axis->label : "", cause_names[next.cause]),
                     true};
}

/* Whether one bound on x and y together separates what works from what does not. */
static Phrase describe_bound(const Outline *outline, const char *sign,
                             int64_t (*join)(int64_t a, int64_t b))
{
    int64_t works = 0;
    int64_t fails = INT64_MAX;
    for (size_t row = 0; row < outline->height; row++) {
        size_t end = row_edge_of(outline->picture, row).end;
        int64_t y = range_value(outline->y, row);
        works = number_max(works, join(range_value(outline->x, end - 1), y));
        if (end < outline->x->count)
            fails = number_min(fails, join(range_value(outline->x, end), y));
    }
    if (works >= fails || outline->step_count < 3)
        return (Phrase){""};
    return phrase("%s %s %s works up to %ld; the next tried, %ld, is rejected", name_of(outline->x),
                  sign, name_of(outline->y), works, fails);
}

static Phrase describe_staircase(const Outline *outline)
{
    const Range *y = outline->y;
    /* For other axes, a product that fits coarse cells would pass for a rule: registers times
     * threads is none. */
    const Axis *axes[] = {outline->x->axis, y->axis};
    Phrase text = {""};
    if (strncmp(axes[0]->name, axes[1]->name, strcspn(axes[0]->name, ".") + 1) == 0)
        text = describe_bound(outline, "times", number_multiply);
    else if (axes[0]->unit == UNIT_BYTES && axes[1]->unit == UNIT_BYTES)
        text = describe_bound(outline, "plus", number_add);
    if (*text.text)
        return text;
    const Range *x = outline->x;
    size_t last_step = outline->height - outline->last_rows;
    Phrase first = x->axis->noun || outline->rises || outline->first.end == x->count
                       ? span_text(outline, x, outline->first.end)
                       : phrase("largest %s: %s", x->axis->label,
                                range_value_text(x, outline->first.end - 1).text);
    return phrase(
        "%s%s %s %s; %s %s %s", outline->rises ? "works up to " : "", first.text,
        outline->first_rows > 1 ? "up to" : "at", caption_amount(y, outline->first_rows - 1).text,
        range_value_text(x, outline->last.end - 1).text, outline->last_rows > 1 ? "from" : "at",
        (y->axis->noun ? range_value_text : caption_amount)(y, last_step).text);
}

static bool is_equal(int64_t x, int64_t y)
{
    return x == y;
}

static bool is_equal_or_one(int64_t x, int64_t y)
{
    return x == y || x == 1;
}

static bool is_multiple(int64_t x, int64_t y)
{
    return y > 0 && x % y == 0;
}

static bool follows(const Outline *outline, bool (*holds)(int64_t x, int64_t y))
{
    size_t width = outline->x->count;
    bool fits = outline->y && outline->height > 1 && width * outline->height <= PATTERN_LIMIT_CELLS;
    for (size_t i = 0; fits && i < width * outline->height; i++)
        fits = cell_works(cell_at(outline->picture, i % width, i / width)) ==
               holds(range_value(outline->x, i % width), range_value(outline->y, i / width));
    return fits;
}

static Phrase describe_pattern(const Outline *outline, size_t working, size_t rejected)
{
    static const struct {
        bool (*holds)(int64_t x, int64_t y);
        const char *words;
    } patterns[] = {{is_equal, "equals"},
                    {is_equal_or_one, "is 1 or equals"},
                    {is_multiple, "is a multiple of"}};
    FOR_EACH (pattern, patterns, COUNT_OF(patterns))
        if (follows(outline, pattern->holds))
            return phrase("works only where %s %s %s", outline->x->axis->label, pattern->words,
                          outline->y->axis->label);
    return phrase("%zu of %s work, and no single edge divides them from the rest", working,
                  text_launches(working + rejected).text);
}

Caption caption_limits(const Picture *picture, size_t working, size_t rejected)
{
    if (!working)
        return (Caption){phrase("every launch is rejected, the first for %s",
                                cause_names[cell_at(picture, 0, 0).cause]),
                         true};
    Outline outline = outline_of(picture);
    if (!outline.has_holes && (outline.step_count == 1 || !outline.y))
        return describe_rectangle(&outline, rejected);
    Phrase text = outline.has_holes ? describe_pattern(&outline, working, rejected)
                                    : describe_staircase(&outline);
    if (outline.y && outline.height < outline.y->count)
        text = phrase("%s; nothing tried works from %s", text.text,
                      caption_amount(outline.y, outline.height).text);
    return (Caption){text};
}
