#include "plots/gnuplot_limits.h"

#include "base/memory.h"
#include "model/predict.h"
#include "plots/gnuplot_axis.h"

#include <string.h>

enum {
    MOST_LABELS = 24,
    MOST_CHECKED = 64 /* cells beyond a line */
};

/* In characters and lines, from the plane's lower left corner. */
typedef struct {
    double left, right, bottom, top;
} Extent;

typedef struct {
    const Picture *picture;
    Model model;
    double cell_size[2]; /* in characters, and in lines */
    Extent taken[MOST_LABELS];
    size_t taken_count;
} Labeller;

static bool works_at(const Labeller *labeller, Launch launch, const Axis *axis, int64_t value)
{
    axis_set(axis, &launch, value);
    return cell_works(model_predict(&labeller->model, &launch));
}

/* A line runs between two cells, and the limit may be anywhere between their values. UNKNOWN if it
 * is no upper limit. */
static int64_t limit_at(const Labeller *labeller, size_t axis, size_t border, size_t across)
{
    const Sweep *sweep = labeller->picture->sweep;
    const Range *range = &sweep->ranges[axis];
    size_t cell = axis ? picture_first_cell(labeller->picture, border) + across
                       : picture_first_cell(labeller->picture, across) + border;
    Launch launch = sweep_launch(sweep, cell);
    int64_t works = range_value(range, border - 1);
    int64_t fails = range_value(range, border);
    bool is_limit =
        range != sweep_caps(sweep) && works_at(labeller, launch, range->axis, works) &&
        works_at(labeller, launch, range->axis, range_value(range, border > 1 ? border - 2 : 0));
    for (size_t at = border; is_limit && at < range->count && at < border + MOST_CHECKED; at++)
        is_limit = !works_at(labeller, launch, range->axis, range_value(range, at));
    while (is_limit && fails - works > 1) {
        int64_t middle = works + (fails - works) / 2;
        *(works_at(labeller, launch, range->axis, middle) ? &works : &fails) = middle;
    }
    /* A grid that its cluster does not divide fails too, yet a larger one may work. */
    for (int64_t step = 1; is_limit && step <= MOST_CHECKED; step++)
        is_limit = !works_at(labeller, launch, range->axis, number_add(works, step));
    return is_limit ? works : UNKNOWN;
}

static bool claim_room(Labeller *labeller, Extent wanted)
{
    const Sweep *sweep = labeller->picture->sweep;
    bool is_free = labeller->taken_count < MOST_LABELS && wanted.left >= 0 && wanted.bottom >= 0 &&
                   wanted.right <= labeller->cell_size[0] * (double)sweep_extent(sweep, 0) &&
                   wanted.top <= labeller->cell_size[1] * (double)sweep_extent(sweep, 1);
    FOR_EACH (other, labeller->taken, labeller->taken_count)
        is_free = is_free && (wanted.left >= other->right || wanted.right <= other->left ||
                              wanted.bottom >= other->top || wanted.top <= other->bottom);
    if (is_free)
        labeller->taken[labeller->taken_count++] = wanted;
    return is_free;
}

/* It stands on the side that works, unless numbers fill that side. */
static void write_label(FILE *out, Labeller *labeller, const Box *line, int font_size)
{
    const Sweep *sweep = labeller->picture->sweep;
    size_t axis = line->top == line->bottom;
    size_t border = axis ? line->bottom : line->left;
    size_t first = axis ? line->left : line->bottom;
    size_t end = axis ? line->right : line->top;
    int64_t limit = limit_at(labeller, axis, border, first);
    if (limit == UNKNOWN || limit != limit_at(labeller, axis, border, end - 1))
        return;
    Phrase value = value_text(limit, sweep->ranges[axis].axis->unit);
    double width = (double)strlen(value.text) + 2.5;
    double side = labeller->picture->scale ? 1 : -1;
    double x = labeller->cell_size[0] * (double)(line->left + line->right) / 2 +
               (axis ? 0 : side * width / 2);
    double y = labeller->cell_size[1] * (double)(line->bottom + line->top) / 2;
    double length = (double)(end - first) * labeller->cell_size[!axis];
    /* Beside a step that is lower than the text, it keeps clear of the line that meets it. */
    double shift = axis ? side * 0.6 : side * fmax(0.6 - length / 2, 0);
    y += shift;
    bool fits = length >= (axis ? width : 0.5);
    if (!fits || !claim_room(labeller, (Extent){x - width / 2, x + width / 2, y - 0.5, y + 0.5}))
        return;
    static const char *const forms[2][2][3] = {
        {{"", " →", "right offset -0.3"}, {"← ", "", "left offset 0.3"}},
        {{"↑ ", "", "center offset 0"}, {"↓ ", "", "center offset 0"}}};
    const char *const *form = forms[axis][side > 0];
    fprintf(
        out, "set label '%s%s%s' at %.15g, %.15g %s, %.2f front font ',%d' textcolor rgb '%s'\n",
        form[0], value.text, form[1], gnuplot_middle(sweep->ranges, line->left, line->right),
        gnuplot_middle(sweep->range_count > 1 ? sweep->ranges + 1 : NULL, line->bottom, line->top),
        form[2], 0.85 * shift, font_size, side > 0 ? "#ffffff" : "#000000");
}

void gnuplot_write_limits(FILE *out, const Picture *picture, const Shapes *shapes, double columns,
                          double lines, int font_size)
{
    Labeller labeller = {picture, .cell_size = {columns / (double)sweep_extent(picture->sweep, 0),
                                                lines / (double)sweep_extent(picture->sweep, 1)}};
    if (shapes->outline_count && model_documented(picture->setup, &labeller.model))
        FOR_EACH (line, shapes->outline, shapes->outline_count)
            write_label(out, &labeller, line, font_size);
}
