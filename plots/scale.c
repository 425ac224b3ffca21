#include "plots/scale.h"

/* Cream to blue, all paler than any rejection; and blue through white to orange. */
static const uint8_t rising[][3] = {
    {255, 255, 222}, {214, 239, 186}, {146, 215, 196}, {88, 185, 214}, {84, 143, 222}};
static const uint8_t diverging[][3] = {
    {5, 80, 160}, {120, 175, 220}, {247, 247, 247}, {245, 165, 80}, {175, 65, 0}};

static const char shades[] = "+*#%@";
static const double ratio_borders[] = {-INFINITY, -50, -25, -10, -3, 3, 10, 25, 50, INFINITY};

static void set_colour(ScaleStep *step, const uint8_t (*anchors)[3], double position)
{
    size_t below = (size_t)fmin(position * 4, 3);
    double share = position * 4 - (double)below;
    char *at = stpcpy(step->colour, "#");
    for (int i = 0; i < 3; i++)
        at += snprintf(at, 3, "%02x",
                       (uint8_t)(anchors[below][i] * (1 - share) + anchors[below + 1][i] * share));
}

/* Gathers the values of all planes, so that the planes of one sweep share a scale. */
static size_t distinct_values(const Picture *picture, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < sweep_size(picture->sweep); i++) {
        double value = picture->value(picture, i);
        if (!isnan(value) && (count == 0 || value != values[count - 1]))
            values[count++] = value;
    }
    values_sort(values, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || values[i] != values[kept - 1])
            values[kept++] = values[i];
    return kept;
}

/* Joins the neighbours that differ by the smallest factor, so an outlier keeps a step of its own
 * and noise shares one. */
static void add_steps(const double *values, size_t count, size_t most, Scale *scale)
{
    size_t first = scale->count;
    for (int tries = 0;; tries++) {
        double factor = count <= most ? 1 : 1 + 0.04 * pow(1.1, tries);
        size_t at = 0;
        for (scale->count = first; at < count && scale->count < first + most; scale->count++) {
            ScaleStep *step = &scale->steps[scale->count];
            for (step->low = values[at]; at < count && values[at] <= step->low * factor; at++)
                step->high = values[at];
        }
        if (at == count)
            return;
    }
}

/* Counts spread evenly over the colours. Times take all of them only if they differ fourfold. */
static double position_of(const Picture *picture, const Scale *scale, size_t step)
{
    double lowest = scale->steps[0].low;
    if (picture->is_noisy && lowest > 0)
        return log(scale->steps[step].low / lowest) /
               log(fmax(scale->steps[scale->count - 1].low / lowest, 4));
    return scale->count > 1 ? (double)step / (double)(scale->count - 1) : 0.5;
}

static void make_rising(const Picture *picture, size_t most, Scale *scale)
{
    AUTO_FREE double *values = memory_zeroed(sweep_size(picture->sweep), sizeof *values);
    size_t count = distinct_values(picture, values);
    size_t digits = 0;
    while (digits < count && values[digits] <= 9 && values[digits] == round(values[digits]))
        digits++;
    /* In text a small count is its own digit, and larger ones get shades. */
    bool has_digits = most <= DIGIT_STEPS && digits > 0 && (digits == count || values[digits] > 9);
    if (!has_digits)
        digits = 0;
    add_steps(values, digits, DIGIT_STEPS, scale);
    add_steps(values + digits, count - digits, has_digits ? strlen(shades) : most, scale);
    FOR_EACH (step, scale->steps, scale->count) {
        size_t i = (size_t)(step - scale->steps);
        if (has_digits)
            step->symbol = (char)(i < digits ? '0' + (int)step->low : shades[i - digits]);
        set_colour(step, rising, position_of(picture, scale, i));
        Phrase label = number_text(step->low);
        if (step->low != step->high)
            label = phrase("%s-%s", label.text, number_text(step->high).text);
        SET_TEXT(step->label, label.text);
    }
}

static void make_diverging(const Picture *picture, Scale *scale)
{
    scale->count = COUNT_OF(ratio_borders) - 1;
    for (size_t i = 0; i < scale->count; i++) {
        ScaleStep *step = &scale->steps[i];
        *step = (ScaleStep){ratio_borders[i], ratio_borders[i + 1]};
        double position = (double)i / (double)(scale->count - 1);
        set_colour(step, diverging, picture->less_is_worse ? 1 - position : position);
        Phrase label = phrase("%+g to %+g", step->low, step->high);
        if (isinf(step->low))
            label = phrase("under %+g", step->high);
        if (isinf(step->high))
            label = phrase("over %+g", step->low);
        SET_TEXT(step->label, label.text);
    }
}

static void paint(const Picture *picture, size_t first, size_t count, uint8_t *inks)
{
    const Scale *scale = picture->scale;
    const Picture *plain = &scale->plain;
    plain->paint(plain, first, count, inks);
    for (size_t i = 0; i < count; i++) {
        double value = ink_fails(&plain->inks[inks[i]]) ? NAN : plain->value(plain, first + i);
        uint8_t step = 0;
        while (step + 1U < scale->count && value > scale->steps[step].high)
            step++;
        inks[i] = isnan(value) ? (uint8_t)(inks[i] + scale->count) : step;
    }
}

Picture picture_with_scale(const Picture *picture, size_t most_steps, Scale *scale)
{
    if (!picture->value)
        return *picture;
    *scale = (Scale){.plain = *picture};
    if (picture->is_ratio)
        make_diverging(picture, scale);
    else
        make_rising(picture, most_steps, scale);
    for (size_t i = 0; i < scale->count; i++) {
        const ScaleStep *step = &scale->steps[i];
        scale->inks[i] = (Ink){(char)(step->symbol ? step->symbol : '0' + (int)i), step->label,
                               step->colour, TONE_VALUE};
    }
    memcpy(scale->inks + scale->count, picture->inks, picture->ink_count * sizeof(Ink));
    FOR_EACH (ink, scale->inks + scale->count, picture->ink_count)
        if (ink->tone == TONE_GOOD)
            ink->label = "works, but has no value";

    Picture scaled = *picture;
    scaled.scale = scale;
    scaled.inks = scale->inks;
    scaled.ink_count += scale->count;
    scaled.hole_ink = picture->hole_ink ? (uint8_t)(picture->hole_ink + scale->count) : 0;
    scaled.paint = paint;
    return scaled;
}

Phrase picture_number_text(const Picture *picture, size_t column, size_t row)
{
    const Picture *plain = &picture->scale->plain;
    double value = plain->value(plain, picture_first_cell(picture, row) + column);
    return picture->is_ratio && !isnan(value) ? phrase("%+.0f", round(value) + 0.0)
                                              : number_text(value);
}

size_t picture_number_width(const Picture *picture)
{
    size_t widest = 0;
    for (size_t row = 0; row < sweep_extent(picture->sweep, 1); row++) {
        for (size_t column = 0; column < sweep_extent(picture->sweep, 0); column++) {
            size_t width = strlen(picture_number_text(picture, column, row).text);
            widest = width > widest ? width : widest;
        }
    }
    return widest;
}
