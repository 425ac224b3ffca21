/* Ranges, shapes and launch flags. */
#include "base/memory.h"
#include "explain/explain.h"
#include "launch/axis.h"
#include "launch/range.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void try_range(const char *text)
{
    Range range;
    Error error = {0};
    if (range_parse(text, &range, &error)) {
        size_t last = range.count - 1;
        fuzz_require(range.count > 0 && range_value(&range, 0) >= 0, "a range has values");
        fuzz_require(last == 0 || range_value(&range, last - 1) < range_value(&range, last),
                     "they ascend");
    }
    range_release(&range);
}

static void try_shape(const char *text)
{
    Shape shape;
    Shape again;
    Error error = {0};
    if (shape_parse(text, &shape, &error))
        fuzz_require(shape_parse(shape_text(shape).text, &again, &error) &&
                         memcmp(&shape, &again, sizeof shape) == 0,
                     "a shape's text gives the same shape");
}

static void try_launch(const char *text)
{
    static const int64_t capabilities[] = {13, 20, 61, 90};
    Launch launch;
    Launch again;
    Error error = {0};
    if (!flags_parse(text, &launch, &error))
        return;
    AUTO_FREE char *flags = flags_text(&launch);
    fuzz_require(flags_parse(flags, &again, &error) && launch_equal(&launch, &again),
                 "a launch's flags give the same launch");
    Setup setup = setup_blank();
    setup.predicted = true;
    setup.device.capability = capabilities[strlen(text) % COUNT_OF(capabilities)];
    setup.device.reported.of[LIMIT_SM_COUNT] = 132;
    Explanation explanation = explain_launch(&setup, &launch);
    explanation_write_text(fuzz_sink(), &explanation);
    explanation_release(&explanation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = memory_require(strndup((const char *)data, size));
    try_range(text);
    try_shape(text);
    try_launch(text);
    return 0;
}
