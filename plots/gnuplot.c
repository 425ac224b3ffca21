#include "plots/gnuplot.h"

#include "base/escape.h"
#include "base/process.h"
#include "base/template.h"
#include "plots/caption.h"
#include "plots/scale.h"
#include "plots/shapes.h"

EMBED(plane_template, "plots/plane.gp.in");

#define FOOTER_STYLE "font ',9' textcolor rgb '#555555'"

enum {
    TIMEOUT_MS = 60000,
    CAPTION_WIDTH = 112,
    SVG_SHAPES = 640, /* keeps an SVG under 200 KB */
    OTHER_SHAPES = 20000,
    MOST_BAR_LABELS = 16,
    MOST_LIMIT_LABELS = 24,
    MOST_NUMBERS = 600,    /* keeps an SVG small */
    MOST_RULED_CELLS = 72, /* along an axis; finer cells get no lines between them */
};

static const struct {
    const char *terminal;
    size_t most_shapes;
    size_t most_ticks;
    double columns, lines; /* of small numbers that fit the plane */
    int small_font;
} canvases[] = {
    [CANVAS_SCRIPT] = {"pngcairo size 1350,840 font 'sans,15'", OTHER_SHAPES, 12, 84, 32, 13},
    [CANVAS_PNG] = {"pngcairo size 1350,840 font 'sans,15'", OTHER_SHAPES, 12, 84, 32, 13},
    [CANVAS_SVG] = {"svg size 900,560 font 'sans-serif,13' background '#ffffff'", SVG_SHAPES, 12,
                    84, 32, 12},
    [CANVAS_PDF] = {"pdfcairo size 7.2in,4.48in font 'sans,11'", OTHER_SHAPES, 12, 84, 32, 9},
    [CANVAS_INSET] = {"svg size 440,370 dynamic font 'sans-serif,13' background '#ffffff'",
                      SVG_SHAPES, 8, 48, 20, 12},
};

typedef struct {
    const Picture *picture;
    Phrase caption;
    Canvas canvas;
    const Range *x, *y;
    double cell_columns, cell_lines; /* the size of a cell, in small characters */
    Shapes shapes;
    Bytes numbers;
} Drawing;

/* In characters and lines, from the plane's lower left corner. */
typedef struct {
    double left, right, bottom, top;
} LabelArea;

typedef struct {
    LabelArea areas[MOST_LIMIT_LABELS];
    size_t count;
} Labels;

/* A double cannot tell neighbouring values apart beyond this. */
#define LARGEST_EXACT (INT64_C(1) << 48)

/* How a range lies along an axis: linear, logarithmic if it multiplies, else by position. `range`
 * is NULL for an axis that is absent. */
static Spacing spacing_of(const Range *range)
{
    bool usable = range && range->count > 1 && range_value(range, range->count - 1) < LARGEST_EXACT;
    return usable ? range->spacing : SPACING_IRREGULAR;
}

static double coordinate(const Range *range, double position)
{
    if (spacing_of(range) == SPACING_IRREGULAR)
        return position;
    double first = (double)range_value(range, 0);
    double second = (double)range_value(range, 1);
    if (range->spacing == SPACING_GEOMETRIC)
        return first * pow(second / first, position);
    return first + position * (second - first);
}

/* The coordinate of the border below cell `position`. */
static double border_at(const Range *range, size_t position)
{
    return coordinate(range, (double)position - 0.5);
}

/* The coordinate halfway between two such borders. */
static double middle_of(const Range *range, size_t low, size_t high)
{
    return coordinate(range, (double)(low + high) / 2 - 0.5);
}

/* Ticks fall on round values where the range has them: fives on a short count, else powers of two.
 */
static size_t first_tick(const Range *range, size_t most_ticks, size_t *period)
{
    bool even = spacing_of(range) == SPACING_EVEN;
    int64_t step = even ? range_value(range, 1) - range_value(range, 0) : 0;
    bool decimal = step == 1 && range->count > 2 * most_ticks && range->count <= 100;
    *period = decimal ? 5 : 1;
    while (range->count > *period * most_ticks)
        *period *= 2;
    if (even)
        for (size_t position = 0; position < *period; position++)
            if (range_value(range, position) % (step * (int64_t)*period) == 0)
                return position;
    return (range->count - 1) % *period;
}

static void write_axis(FILE *out, char letter, const Range *range, size_t most_ticks)
{
    fprintf(out, "set %crange [%.15g:%.15g]\n", letter, border_at(range, 0),
            border_at(range, range ? range->count : 1));
    if (!range) {
        fprintf(out, "unset %ctics\n", letter);
        return;
    }
    if (spacing_of(range) == SPACING_GEOMETRIC)
        fprintf(out, "set logscale %c 2\n", letter);
    fprintf(out, "set %clabel ", letter);
    escape_gnuplot(out, range->axis->label);

    fprintf(out, "\nset %ctics (", letter);
    size_t period;
    size_t first = first_tick(range, most_ticks, &period);
    for (size_t position = first; position < range->count; position += period)
        fprintf(out, "%s'%s' %.15g", position == first ? "" : ", ", tick_text(range, position).text,
                coordinate(range, (double)position));
    fputs(")\n", out);
}

/* Puts the registers and spills of each cap beside its row, on the y axis. */
static void write_builds(FILE *out, const Sweep *sweep)
{
    enum {
        MOST_ROWS = 30
    };
    const Range *caps = sweep_caps(sweep);
    size_t period = (caps->count + MOST_ROWS - 1) / MOST_ROWS;
    /* gnuplot would put the axis's label beyond these long ticks, and off the picture. */
    fputs("set lmargin 21\nunset ylabel\nset label 'maxrregcount' at screen 0.025, graph 0.5 "
          "center rotate\n"
          "set ytics font ',10' (",
          out);
    for (size_t position = 0; position < caps->count; position += period)
        fprintf(out, "%s'(%s)  %ld' %.15g", position ? ", " : "",
                sweep_build_text(&sweep->builds[position]).text, range_value(caps, position),
                coordinate(caps, (double)position));
    fputs(")\n", out);
}

/* The bar is drawn as rectangles, because its steps need not be equal. Its place is in screen
 * coordinates, and `heading` may be NULL. */
static void write_colour_bar(FILE *out, const Picture *picture, const char *heading, double left,
                             double bottom, double height)
{
    const Scale *scale = picture->scale;
    double step_height = height / (double)(scale->count ? scale->count : 1);
    size_t period = scale->count / (MOST_BAR_LABELS + 1) + 1;
    for (size_t i = 0; i < scale->count; i++) {
        double low = bottom + (double)i * step_height;
        fprintf(out,
                "set object rectangle from screen %g, screen %g to screen %g, screen %g noclip "
                "fillcolor rgb '%s' fillstyle solid 1 noborder\n",
                left, low, left + 0.025, low + step_height, scale->steps[i].colour);
        if ((scale->count - 1 - i) % period == 0)
            fprintf(out, "set label '%s' at screen %g, screen %g left font ',10'\n",
                    scale->steps[i].label, left + 0.032, low + step_height / 2);
    }
    if (!heading)
        return;
    fputs("set label ", out);
    escape_gnuplot(out, heading);
    fprintf(out, " at screen %g, screen %g left font ',11'\n", left, bottom + height + 0.03);
}

static bool is_dark(const char *colour)
{
    long rgb = strtol(colour + 1, NULL, 16);
    return 3 * (rgb >> 16) + 6 * (rgb >> 8 & 0xff) + (rgb & 0xff) < 1250;
}

static void write_number(FILE *out, const Drawing *drawing, const Box *box, const char *text)
{
    fprintf(out, "%.15g %.15g %s %d\n", middle_of(drawing->x, box->left, box->right),
            middle_of(drawing->y, box->bottom, box->top), text,
            is_dark(drawing->picture->inks[box->ink].colour) ? 0xffffff : 0);
}

/* Rows of "x y text colour": one for each cell if they fit, else one for each box of equal cells
 * that is large enough. */
static void write_numbers(FILE *out, const Drawing *drawing)
{
    const Picture *picture = drawing->picture;
    const Raster *raster = &drawing->shapes.raster;
    if (!raster_is_binned(raster) && raster->columns * raster->rows <= MOST_NUMBERS &&
        drawing->cell_lines >= 1 &&
        drawing->cell_columns >= (double)picture_number_width(picture) + 0.5) {
        for (size_t i = 0; i < raster->columns * raster->rows; i++) {
            size_t x = i % raster->columns;
            size_t y = i / raster->columns;
            if (picture->inks[raster->tiles[i]].tone == TONE_VALUE)
                write_number(out, drawing, &(Box){x, x + 1, y, y + 1, raster->tiles[i]},
                             picture_number_text(picture, x, y).text);
        }
        return;
    }
    const ScaleStep *steps = picture->scale->steps;
    FOR_EACH (box, drawing->shapes.boxes, drawing->shapes.box_count) {
        const Ink *ink = &picture->inks[box->ink];
        if (ink->tone == TONE_VALUE && steps[box->ink].low == steps[box->ink].high &&
            (double)(box->top - box->bottom) * drawing->cell_lines >= 1 &&
            (double)(box->right - box->left) * drawing->cell_columns >=
                (double)strlen(ink->label) + 0.5)
            write_number(out, drawing, box, ink->label);
    }
}

/* False if a label there would leave the plane or cover another. */
static bool claim_room(const Drawing *drawing, Labels *labels, LabelArea wanted)
{
    const Sweep *sweep = drawing->picture->sweep;
    if (labels->count == MOST_LIMIT_LABELS || wanted.left < 0 || wanted.bottom < 0 ||
        wanted.right > drawing->cell_columns * (double)sweep_extent(sweep, 0) ||
        wanted.top > drawing->cell_lines * (double)sweep_extent(sweep, 1))
        return false;
    FOR_EACH (other, labels->areas, labels->count)
        if (wanted.left < other->right && wanted.right > other->left &&
            wanted.bottom < other->top && wanted.top > other->bottom)
            return false;
    labels->areas[labels->count++] = wanted;
    return true;
}

/* At a place within the plane, in characters and lines. */
static bool is_dark_at(const Drawing *drawing, double x, double y)
{
    const Picture *picture = drawing->picture;
    const Raster *raster = &drawing->shapes.raster;
    double across = x / drawing->cell_columns / (double)sweep_extent(picture->sweep, 0);
    double up = y / drawing->cell_lines / (double)sweep_extent(picture->sweep, 1);
    size_t column = (size_t)(across * (double)raster->columns);
    size_t row = (size_t)(up * (double)raster->rows);
    return is_dark(picture->inks[raster->tiles[row * raster->columns + column]].colour);
}

/* The documented limit's value stands on the side of its line that works, or on the other if
 * numbers fill that side. It is left out where it does not fit. */
static void write_limit(FILE *out, const Drawing *drawing, const Box *line, Labels *labels)
{
    static const struct {
        const char *before, *after, *alignment;
    } forms[2][2] = {{{"↑ ", "", "center offset 0"}, {"↓ ", "", "center offset 0"}},
                     {{"", " →", "right offset -0.3"}, {"← ", "", "left offset 0.3"}}};
    int64_t limit = shapes_limit_at(&drawing->shapes, drawing->picture, line);
    if (limit == UNKNOWN)
        return;
    bool is_vertical = line->left == line->right;
    bool is_beyond = drawing->picture->scale != NULL;
    Phrase value = value_text(limit, (is_vertical ? drawing->x : drawing->y)->axis->unit);
    double width = (double)strlen(value.text) + 2.5;
    double side = is_beyond ? 1 : -1;
    double x = drawing->cell_columns * (double)(line->left + line->right) / 2;
    double shift = side * 0.6;
    bool fits = (double)(line->right - line->left) * drawing->cell_columns >= width;
    if (is_vertical) {
        double length = (double)(line->top - line->bottom) * drawing->cell_lines;
        x += side * width / 2;
        /* Beside a line that is shorter than the text is high, the text avoids the next line. */
        shift = side * fmax(0.6 - length / 2, 0);
        fits = length >= 0.5;
    }
    double y = drawing->cell_lines * (double)(line->bottom + line->top) / 2 + shift;
    if (!fits ||
        !claim_room(drawing, labels, (LabelArea){x - width / 2, x + width / 2, y - 0.5, y + 0.5}))
        return;
    fprintf(out,
            "set label '%s%s%s' at %.15g, %.15g %s, %.2f front font ',%d' textcolor rgb '%s'\n",
            forms[is_vertical][is_beyond].before, value.text, forms[is_vertical][is_beyond].after,
            middle_of(drawing->x, line->left, line->right),
            middle_of(drawing->y, line->bottom, line->top), forms[is_vertical][is_beyond].alignment,
            0.85 * shift, canvases[drawing->canvas].small_font,
            is_dark_at(drawing, x, y) ? "#ffffff" : "#000000");
}

static void write_terminal(FILE *out, const void *context)
{
    const Drawing *drawing = context;
    fprintf(out, "set terminal %s noenhanced", canvases[drawing->canvas].terminal);
    if (drawing->canvas == CANVAS_SCRIPT)
        fprintf(out, "\nset output '%s.png'", picture_file_name(drawing->picture).text);
}

static void write_label(FILE *out, const char *text, double height, const char *style)
{
    fputs("set label ", out);
    escape_gnuplot(out, text);
    fprintf(out, " at screen 0.02, screen %g left %s\n", height, style);
}

/* The caption takes up to two lines, and the GPU and toolchain follow. */
static void write_heading(FILE *out, const Drawing *drawing)
{
    const Picture *picture = drawing->picture;
    Phrase style = phrase("font ',%d'", canvases[drawing->canvas].small_font);
    AUTO_FREE Bytes wrapped;
    FILE *lines = text_stream(&wrapped);
    text_write_within(lines, "", drawing->caption.text, CAPTION_WIDTH);
    fclose(lines);
    double height = 0.925;
    for (char *rest = wrapped.data; rest && *rest > '\n';) {
        write_label(out, strsep(&rest, "\n"), height, style.text);
        height -= 0.036;
    }
    style = phrase("%s textcolor rgb '#555555'", style.text);
    write_label(out, picture->headline.text, height, style.text);
    /* In a comparison, `toolchain` names the second run, so it goes below the first. */
    if (picture->setup)
        write_label(out, picture->toolchain.text, 0.052, FOOTER_STYLE);
    else
        write_label(out, picture->toolchain.text, height - 0.036, style.text);
}

static void write_captions(FILE *out, const void *context)
{
    const Drawing *drawing = context;
    const Picture *picture = drawing->picture;
    const Raster *raster = &drawing->shapes.raster;
    if (drawing->canvas == CANVAS_INSET) {
        fprintf(
            out,
            "unset key\nset margins at screen 0.16, at screen %g, at screen 0.15, at screen 0.97\n"
            "set xlabel offset 0, 0.8\nset ylabel offset 0.3, 0\nset xtics offset 0, 0.3\n",
            picture->scale ? 0.85 : 0.96);
        if (picture->scale)
            write_colour_bar(out, picture, NULL, 0.87, 0.15, 0.82);
        return;
    }
    AUTO_FREE char *command = sweep_command_line(picture->sweep);
    Phrase footer = phrase("%s", command);
    if (raster_is_binned(raster))
        footer = phrase("A cell is %zu x %zu launches, and shows the %s. %s", raster->column_step,
                        raster->row_step, picture->scale ? "most unusual" : "worst", command);
    write_label(out, picture_title(picture).text, 0.965, "font 'sans:Bold'");
    write_heading(out, drawing);
    write_label(out, footer.text, 0.022, FOOTER_STYLE);
    fputs("set tmargin at screen 0.82\nset bmargin at screen 0.16\nset rmargin at screen 0.71\n",
          out);
    if (picture->scale)
        write_colour_bar(out, picture, picture->value_label, 0.735, 0.35, 0.42);
    fprintf(out,
            "set key at screen 0.72, screen %g left top reverse Left samplen 1.5 spacing 1.3 font "
            "',%d'",
            picture->scale ? 0.33 : 0.82, canvases[drawing->canvas].small_font);
}

/* Writes its kernel's registers and spill bytes into each cell, if the cells are large enough. */
static void write_cell_builds(FILE *out, const Drawing *drawing)
{
    enum {
        MOST_COLUMNS = 8,
        MOST_ROWS = 20
    };
    const Sweep *sweep = drawing->picture->sweep;
    size_t width = sweep_extent(sweep, 0);
    size_t size = width * sweep_extent(sweep, 1);
    if (width > MOST_COLUMNS || size / width > MOST_ROWS)
        return;
    for (size_t i = 0; i < size; i++) {
        size_t cell = drawing->picture->plane * size + i;
        size_t row = i / width;
        fprintf(out, "set label '%s' at %.15g, %.15g center front textcolor '%s' font ',%d'\n",
                sweep_build_figures(sweep_build(sweep, cell)).text,
                coordinate(drawing->x, (double)(i % width)), coordinate(drawing->y, (double)row),
                cell_runs_at(&sweep->cells, cell).outcome == OUTCOME_REJECTED ? "white" : "black",
                canvases[drawing->canvas].small_font);
    }
    fputs("set label 'registers/spill bytes' at graph 1, graph 1 right offset 0, 0.6 font ',10'\n",
          out);
}

static void write_axes(FILE *out, const void *context)
{
    const Drawing *drawing = context;
    write_axis(out, 'x', drawing->x, canvases[drawing->canvas].most_ticks);
    write_axis(out, 'y', drawing->y, canvases[drawing->canvas].most_ticks);
    const Sweep *sweep = drawing->picture->sweep;
    if (sweep->builds && sweep_computes(sweep))
        write_cell_builds(out, drawing);
    else if (sweep->builds && drawing->y == sweep_caps(sweep))
        write_builds(out, sweep);
    Labels labels = {0};
    FOR_EACH (line, drawing->shapes.outline, drawing->shapes.outline_count)
        write_limit(out, drawing, line, &labels);
}

static void write_box(FILE *out, const Drawing *drawing, const Box *box, bool as_line)
{
    double left = border_at(drawing->x, box->left);
    double right = border_at(drawing->x, box->right);
    double bottom = border_at(drawing->y, box->bottom);
    double top = border_at(drawing->y, box->top);
    fprintf(out, "%.15g %.15g %.15g %.15g\n", left, as_line ? bottom : right,
            as_line ? right : bottom, top);
}

static bool is_ruled(const Drawing *drawing)
{
    const Raster *raster = &drawing->shapes.raster;
    return !raster_is_binned(raster) && raster->columns <= MOST_RULED_CELLS &&
           raster->rows <= MOST_RULED_CELLS && raster->columns * raster->rows > 1;
}

static void write_data(FILE *out, const void *context)
{
    const Drawing *drawing = context;
    const Shapes *shapes = &drawing->shapes;
    for (size_t ink = 0; ink < drawing->picture->ink_count; ink++) {
        if (!shapes->raster.shown[ink])
            continue;
        fprintf(out, "$ink%zu << END\n", ink);
        FOR_EACH (box, shapes->boxes, shapes->box_count)
            if (box->ink == ink)
                write_box(out, drawing, box, false);
        fputs("END\n", out);
    }

    size_t columns = shapes->raster.columns;
    size_t rows = shapes->raster.rows;
    fputs("$rules << END\n", out);
    if (is_ruled(drawing)) {
        for (size_t column = 1; column < columns; column++)
            write_box(out, drawing, &(Box){column, column, 0, rows, 0}, true);
        for (size_t row = 1; row < rows; row++)
            write_box(out, drawing, &(Box){0, columns, row, row, 0}, true);
    }
    if (drawing->numbers.size)
        fprintf(out, "END\n$numbers << END\n%s", drawing->numbers.data);
    fputs("END\n$documented << END\n", out);
    for (size_t i = 0; i < shapes->outline_count; i++)
        write_box(out, drawing, &shapes->outline[i], true);
    fputs("END", out);
}

static void write_layers(FILE *out, const void *context)
{
    static const char lines[] = "using 1:2:($3-$1):($4-$2) with vectors nohead";
    const Drawing *drawing = context;
    const Ink *inks = drawing->picture->inks;
    const bool *shown = drawing->shapes.raster.shown;
    const char *separator = "    ";
    for (size_t ink = 0; ink < drawing->picture->ink_count; ink++) {
        if (!shown[ink])
            continue;
        bool is_hatched = ink_is_hatched(drawing->picture, &inks[ink]);
        fprintf(
            out,
            "%s$ink%zu using 1:3:1:2:3:4 with boxxyerror %slinewidth 0.8 linecolor rgb '%s' title ",
            separator, ink, is_hatched ? "fillstyle pattern 1 noborder " : "", inks[ink].colour);
        escape_gnuplot(out, inks[ink].tone == TONE_VALUE ? "" : inks[ink].label);
        separator = ", \\\n    ";
    }
    if (is_ruled(drawing))
        fprintf(out, "%s$rules %s linewidth 0.5 linecolor rgb '#ffffff' notitle", separator, lines);
    if (drawing->shapes.outline_count)
        fprintf(out,
                "%s$documented %s linewidth 2 linecolor rgb '#000000' title 'documented limit'",
                separator, lines);
    if (drawing->numbers.size)
        fprintf(out,
                "%s$numbers using 1:2:(strcol(3)):4 with labels font ',%d' textcolor rgb variable "
                "notitle",
                separator, drawing->canvas == CANVAS_PDF ? 8 : 10);
    if (is_ruled(drawing))
        return;
    int rings = 0;
    /* One cell may be smaller than a pixel, so alarms are ringed. */
    for (size_t ink = 0; ink < drawing->picture->ink_count; ink++)
        if (shown[ink] && inks[ink].tone == TONE_ALARM)
            fprintf(out,
                    "%s$ink%zu using (($1+$2)/2):(($3+$4)/2) with points pointtype 6 pointsize 2 "
                    "linewidth 2 linecolor rgb '#000000' title '%s'",
                    separator, ink, rings++ ? "" : "look here");
}

static Bytes script_for(const Picture *plain, Canvas canvas)
{
    static const Blank blanks[] = {
        {"terminal", .write = write_terminal}, {"captions", .write = write_captions},
        {"axes", .write = write_axes},         {"data", .write = write_data},
        {"layers", .write = write_layers},     {0},
    };
    Scale scale;
    Picture scaled = picture_with_scale(plain, STEP_LIMIT, &scale);
    const Picture *picture = &scaled;
    const Sweep *sweep = picture->sweep;
    Drawing drawing = {picture,
                       plain->setup ? caption_of(plain) : (Phrase){""},
                       canvas,
                       &sweep->ranges[0],
                       picture_y_range(picture),
                       canvases[canvas].columns / (double)sweep_extent(sweep, 0),
                       canvases[canvas].lines / (double)sweep_extent(sweep, 1),
                       shapes_make(picture, canvases[canvas].most_shapes)};
    FILE *numbers = text_stream(&drawing.numbers);
    if (picture->scale)
        write_numbers(numbers, &drawing);
    fclose(numbers);
    Bytes script = template_text(plane_template, blanks, &drawing);
    free(drawing.numbers.data);
    shapes_release(&drawing.shapes);
    return script;
}

static Bytes script_for_trend(const Picture *picture, Canvas canvas)
{
    Bytes script;
    FILE *out = text_stream(&script);
    fputs("reset\nset encoding utf8\n", out);
    write_terminal(out, &(Drawing){picture, .canvas = canvas});
    fputc('\n', out);
    if (canvas != CANVAS_INSET) {
        write_label(out, picture_title(picture).text, 0.965, "font 'sans:Bold'");
        write_label(out, picture->headline.text, 0.925, FOOTER_STYLE);
        fputs("set tmargin at screen 0.88\n", out);
    }
    trend_write_plot(out, picture->trend);
    fclose(out);
    return script;
}

bool gnuplot_render(const Pictures *pictures, Canvas canvas, Bytes *files, Error *error)
{
    for (size_t i = 0; i < pictures->count; i++)
        files[i] =
            (pictures->list[i].trend ? script_for_trend : script_for)(&pictures->list[i], canvas);
    if (canvas == CANVAS_SCRIPT)
        return true;

    AUTO_FREE Command *commands = memory_zeroed(pictures->count, sizeof *commands);
    for (size_t i = 0; i < pictures->count; i++)
        commands[i] = (Command){.words = {"gnuplot", "--default-settings"}, .input = files[i]};
    bool drawn = process_run(commands, pictures->count, TIMEOUT_MS, error) ||
                 FAIL_WITHIN(error, "pictures need gnuplot (--format gnuplot and ascii do not)");
    for (size_t i = 0; i < pictures->count; i++) {
        if (drawn && (commands[i].status != 0 || commands[i].output.size == 0))
            drawn = FAIL_UNAVAILABLE(error, "gnuplot failed: %s",
                                     command_complaint(&commands[i], "line ").text);
        /* The picture takes the script's place, and the script is released with the command. */
        Bytes script = files[i];
        files[i] = commands[i].output;
        commands[i].output = script;
        /* gnuplot escapes < and & in a label, but not "]]>", which XML forbids too. */
        if (drawn && (canvas == CANVAS_SVG || canvas == CANVAS_INSET)) {
            AUTO_FREE char *svg = files[i].data;
            files[i].data = text_replace(svg, "]]>", "]]&gt;");
            files[i].size = strlen(files[i].data);
        }
        command_release(&commands[i]);
    }
    return drawn;
}

InsetKey gnuplot_inset_key(const Picture *picture)
{
    Scale scale = {.count = 0};
    Picture scaled = picture_with_scale(picture, STEP_LIMIT, &scale);
    SCOPED(Shapes, shapes) shapes = shapes_make(&scaled, canvases[CANVAS_INSET].most_shapes);
    InsetKey key = {.outline = shapes.outline_count > 0,
                    .binned = raster_is_binned(&shapes.raster)};
    for (size_t ink = 0; ink < picture->ink_count; ink++)
        key.inks[ink] = shapes.raster.shown[scale.count + ink];
    return key;
}
