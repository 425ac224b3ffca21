#include "launch/quantity.h"

REGISTRY(Quantity, all_quantities, quantity_count);

bool quantity_parse(const char *name, const Quantity **quantity, Error *error)
{
    AUTO_FREE char *names = NULL;
    FOR_EACH (known, all_quantities, quantity_count) {
        *quantity = *known;
        if (text_equal((*known)->name, name))
            return true;
        text_append(&names, "%s%s", names ? ", " : "", (*known)->name);
    }
    *quantity = NULL;
    return FAIL_UNKNOWN(error, "unknown quantity '%s'; choose from %s", name, names);
}

double quantity_round(const Quantity *quantity, double value)
{
    double scale = pow(10, quantity->decimals);
    return round(value * scale) / scale;
}

double quantity_predict(const Quantity *quantity, const struct Model *model, const Launch *launch)
{
    return quantity->predict ? quantity_round(quantity, quantity->predict(model, launch)) : NAN;
}

Phrase number_text(double value)
{
    return isnan(value) ? (Phrase){""} : phrase("%.15g", value);
}

Phrase sample_text(const Quantity *quantity, Sample sample)
{
    if (quantity->is_yes_or_no)
        return phrase(sample.value > 0 ? "yes" : "no");
    Phrase text = phrase("%s %s", number_text(sample.value).text, quantity->unit);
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
