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
    [QUANTITY_FIRST_LAUNCH_WAITS] = {"first-launch-waits", "a first launch waits (1 for yes)",
                                     "boolean", NATURE_COUNT, .less_is_better = true},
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
    return phrase("%s %s", number_text(sample.value).text, quantities[quantity].unit);
}
