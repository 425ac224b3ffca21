#include "launch/quantity.h"

#include "base/memory.h"

const QuantityType quantities[QUANTITY_COUNT] = {
    [QUANTITY_NONE] = {""},
    [QUANTITY_BLOCKS_PER_SM] = {"blocks-per-sm", "resident blocks per SM", "blocks",
                                NATURE_RESIDENCY, .is_predictable = true},
    [QUANTITY_OCCUPANCY] = {"occupancy", "occupancy (%)", "percent", NATURE_RESIDENCY, 1,
                            .is_predictable = true},
    [QUANTITY_SMS_USED] = {"sms-used", "SMs used", "SMs", NATURE_RESIDENCY},
    [QUANTITY_CLUSTERS] = {"resident-clusters", "resident clusters", "clusters", NATURE_RESIDENCY},
    [QUANTITY_FIRST_LAUNCH_WAITS] = {"first-launch-waits",
                                     "whether a first launch waits (1 for yes)", "boolean",
                                     NATURE_COUNT, .less_is_better = true},
    [QUANTITY_SUBMIT] = {"submit-us", "host time to submit (us)", "us", NATURE_HOST_TIME, 2, true,
                         0.1},
    [QUANTITY_ROUND_TRIP] = {"round-trip-us", "launch and synchronise (us)", "us", NATURE_HOST_TIME,
                             2, true, 0.2},
    [QUANTITY_QUEUED] = {"queued-us", "GPU time when queued (us)", "us", NATURE_GPU_TIME, 2, true,
                         0.1},
    [QUANTITY_QUEUE_DEPTH] = {"queue-depth", "launches that can be queued", "launches",
                              NATURE_COUNT, .resolution = 4},
    [QUANTITY_INSTANTIATE] = {"instantiate-us", "time to instantiate (us)", "us", NATURE_HOST_TIME,
                              0, true, 20, .wavers_percent = 150},
    [QUANTITY_DRIVER_START] = {"driver-start-ms", "time to start the driver (ms)", "ms",
                               NATURE_HOST_TIME, 0, true, 20},
    [QUANTITY_CONTEXT_START] = {"context-ms", "time to make a context (ms)", "ms", NATURE_HOST_TIME,
                                0, true, 50},
    [QUANTITY_CONTEXT_MEMORY] = {"context-mib", "memory of a context (MiB)", "MiB", NATURE_MEMORY,
                                 0, true, 4},
    [QUANTITY_MODULE_MEMORY] = {"module-mib", "memory of its module (MiB)", "MiB", NATURE_MEMORY, 2,
                                true, 0.5},
    [QUANTITY_LAUNCH_MEMORY] = {"launch-mib", "GPU memory taken (MiB)", "MiB", NATURE_MEMORY, 0,
                                true, 4},
};

bool quantity_parse(const char *name, Quantity *quantity, Error *error)
{
    AUTO_FREE char *names = NULL;
    for (*quantity = QUANTITY_NONE + 1; *quantity < QUANTITY_COUNT; ++*quantity) {
        if (text_equal(quantities[*quantity].name, name))
            return true;
        text_append(&names, "%s%s", names ? ", " : "", quantities[*quantity].name);
    }
    *quantity = QUANTITY_NONE;
    return FAIL_UNKNOWN(error, "unknown quantity '%s'; choose from %s", name, names);
}

double quantity_round(Quantity quantity, double value)
{
    double scale = pow(10, quantities[quantity].decimals);
    return round(value * scale) / scale;
}

Phrase number_text(double value)
{
    return isnan(value) ? (Phrase){""} : phrase("%.15g", value);
}

Phrase sample_text(Quantity quantity, Sample sample)
{
    if (quantity == QUANTITY_FIRST_LAUNCH_WAITS)
        return phrase(sample.value > 0 ? "yes" : "no");
    Phrase text = phrase("%s %s", number_text(sample.value).text, quantities[quantity].unit);
    return quantity_is_time(quantity) && !isnan(sample.spread)
               ? phrase("%s (spread %s)", text.text, number_text(sample.spread).text)
               : text;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void values_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double values_median(double *values, size_t count)
{
    values_sort(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
