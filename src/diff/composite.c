#include "diff/composite.h"

#include "base/memory.h"

enum {
    INK_ALL,
    INK_UNTRIED,
    INK_NONE,
    INK_NINE_TENTHS,
    INK_UNDER_A_TENTH = INK_NINE_TENTHS + 9
};

/* The digit is the tenths of the devices on which the cell works. The colours are viridis. */
static const Ink inks[] = {
    {'.', "works on all", "#dcecf6", TONE_GOOD},     {'-', "not measured", "#ffffff", TONE_NEUTRAL},
    {'#', "works on none", "#b4b4b4", TONE_NEUTRAL}, {'9', "on 90-99%", "#fde725", TONE_ALARM},
    {'8', "on 80-89%", "#b5de2b", TONE_ALARM},       {'7', "on 70-79%", "#6ece58", TONE_ALARM},
    {'6', "on 60-69%", "#35b779", TONE_ALARM},       {'5', "on 50-59%", "#1f9e89", TONE_ALARM},
    {'4', "on 40-49%", "#26828e", TONE_ALARM},       {'3', "on 30-39%", "#31688e", TONE_ALARM},
    {'2', "on 20-29%", "#3e4989", TONE_ALARM},       {'1', "on 10-19%", "#482878", TONE_ALARM},
    {'0', "on under 10%", "#440154", TONE_ALARM},
};

static uint8_t ink_at(const Composite *composite, size_t cell)
{
    int32_t tried = composite->tried[cell];
    int32_t works = composite->works[cell];
    if (tried == 0)
        return INK_UNTRIED;
    if (works == 0 || works == tried)
        return works ? INK_ALL : INK_NONE;
    return (uint8_t)(INK_UNDER_A_TENTH - works * 10 / tried);
}

static void paint(const Picture *picture, size_t first, size_t count, uint8_t *row)
{
    for (size_t i = 0; i < count; i++)
        row[i] = ink_at(picture->source, first + i);
}

static bool disagrees(const Composite *composite, const Sweep *sweep)
{
    for (size_t cell = 0; cell < sweep_size(sweep); cell++)
        if (ink_at(composite, cell) >= INK_NINE_TENTHS)
            return true;
    return false;
}

static void add_sweep(Pictures *pictures, const Fleet *fleet, const GpuKind *kind, size_t index)
{
    pictures_add_planes(
        pictures,
        (Picture){
            .sweep = &kind->sweeps[index],
            .headline = phrase("Composite of %zu device%s", kind->device_count,
                               text_plural(kind->device_count)),
            .toolchain = kind->name,
            .reading = "Each cell's colour says on how many of the devices that launch works.",
            .series = fleet->kind_count > 1 ? (size_t)(kind - fleet->kinds) + 1 : 0,
            .inks = inks,
            .ink_count = COUNT_OF(inks),
            .paint = paint,
            .source = &kind->composites[index],
        });
}

void composite_add_pictures(Pictures *pictures, const Fleet *fleet)
{
    bool has_others = pictures->count > 0;
    FOR_EACH (kind, fleet->kinds, fleet->kind_count) {
        const Sweep *sweeps = kind->sweeps;
        size_t before = pictures->count;
        size_t largest = 0;
        for (size_t i = 0; i < kind->sweep_count; i++) {
            if (disagrees(&kind->composites[i], &sweeps[i]))
                add_sweep(pictures, fleet, kind, i);
            largest = sweep_size(&sweeps[i]) > sweep_size(&sweeps[largest]) ? i : largest;
        }
        if (pictures->count == before && !has_others && kind->sweep_count > 0)
            add_sweep(pictures, fleet, kind, largest);
    }
}
