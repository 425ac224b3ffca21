#include "plots/caption.h"

#include "base/memory.h"
#include "plots/caption_limits.h"
#include "plots/raster.h"

#include <ctype.h>

static Phrase place_text(const Sweep *sweep, size_t cell)
{
    Phrase x = caption_amount(sweep->ranges, sweep_position(sweep, cell, 0));
    if (sweep->range_count == 1)
        return x;
    return phrase("%s and %s", x.text,
                  caption_amount(sweep->ranges + 1, sweep_position(sweep, cell, 1)).text);
}

/* The extremes, each where it first occurs. */
static Caption describe_values(const Picture *picture)
{
    const Sweep *sweep = picture->sweep;
    size_t first = picture_first_cell(picture, 0);
    size_t least = SIZE_MAX;
    size_t most = SIZE_MAX;
    for (size_t i = first; i < picture_first_cell(picture, sweep_extent(sweep, 1)); i++) {
        double value = part_sample(sweep, i).value;
        if (isnan(value))
            continue;
        least = least == SIZE_MAX || value < part_sample(sweep, least).value ? i : least;
        most = most == SIZE_MAX || value > part_sample(sweep, most).value ? i : most;
    }
    if (least == SIZE_MAX)
        return (Caption){phrase("no launch has a value")};
    double low = part_sample(sweep, least).value;
    double high = part_sample(sweep, most).value;
    if (low == high)
        return (Caption){
            phrase("%s: %s wherever it launches", picture->value_label, number_text(low).text),
            true};
    /* Where times are this close, their order is mostly noise. */
    if (picture->is_noisy && high < 1.25 * low)
        return (Caption){phrase("%s: %s to %s throughout", picture->value_label,
                                number_text(low).text, number_text(high).text)};
    size_t from = least < most ? least : most;
    size_t to = least + most - from;
    return (Caption){phrase("%s: %s at %s, %s to %s at %s", picture->value_label,
                            number_text(part_sample(sweep, from).value).text,
                            place_text(sweep, from).text, to == most ? "rising" : "falling",
                            number_text(part_sample(sweep, to).value).text,
                            place_text(sweep, to).text)};
}

typedef struct {
    size_t cells[TONE_ALARM + 1], inks[TONE_ALARM + 1];
    size_t passes; /* the first ink */
} ToneCounts;

static ToneCounts count_tones(const Picture *picture)
{
    Raster raster = raster_make(picture, 1, 1);
    ToneCounts counts = {.passes = raster.cell_counts[0]};
    free(raster.tiles);
    for (size_t i = 0; i < picture->ink_count; i++) {
        counts.cells[picture->inks[i].tone] += raster.cell_counts[i];
        counts.inks[picture->inks[i].tone] += raster.cell_counts[i] > 0;
    }
    return counts;
}

/* Where launches were skipped or are amiss, no edge can be trusted. */
static Caption describe_counts(const size_t *cells)
{
    static const char *const words[] = {[TONE_GOOD] = "working",
                                        [TONE_NEUTRAL] = "skipped",
                                        [TONE_BAD] = "rejected by a rule",
                                        [TONE_ALARM] = "with an UNEXPECTED result"};
    Phrase text = {""};
    for (int tone = TONE_GOOD; tone <= TONE_ALARM; tone++)
        if (cells[tone])
            text = phrase("%s%s%s %s", text.text, *text.text ? ", " : "",
                          *text.text ? phrase("%zu", cells[tone]).text
                                     : text_launches(cells[tone]).text,
                          words[tone]);
    return (Caption){text};
}

Caption caption_of(const Picture *picture)
{
    if (!picture->setup)
        return (Caption){phrase("%s", picture->reading)};
    ToneCounts counts = count_tones(picture);
    const size_t *cells = counts.cells;
    bool is_clean = !cells[TONE_ALARM] && !cells[TONE_NEUTRAL];
    bool has_values = picture->value && !cells[TONE_ALARM] && cells[TONE_GOOD];
    Caption caption;
    if (has_values)
        caption = describe_values(picture);
    else
        caption = is_clean ? caption_limits(picture, cells[TONE_GOOD], cells[TONE_BAD])
                           : describe_counts(cells);
    if (has_values && cells[TONE_BAD])
        caption.text =
            phrase("%s. Rejected: %s", caption.text.text, text_launches(cells[TONE_BAD]).text);
    if (cells[TONE_GOOD] > counts.passes)
        caption.text = phrase("%s. %zu launches were accepted, but not run", caption.text.text,
                              cells[TONE_GOOD] - counts.passes);
    caption.says_it_all &=
        is_clean && counts.inks[TONE_GOOD] <= 1 && counts.inks[TONE_BAD] <= !picture->value;
    caption.text =
        phrase("%s%s.", picture->setup->predicted ? "predicted: " : "", caption.text.text);
    *caption.text.text = (char)toupper((unsigned char)*caption.text.text);
    return caption;
}
