/* What can be measured of a launch that works, beyond that it does. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#include <math.h>

typedef enum {
    QUANTITY_NONE,
    QUANTITY_BLOCKS_PER_SM,
    QUANTITY_OCCUPANCY,
    QUANTITY_SMS_USED,
    QUANTITY_CLUSTERS,
    QUANTITY_FIRST_LAUNCH_WAITS,
    QUANTITY_COUNT,
} Quantity;

typedef enum {
    NATURE_RESIDENCY, /* counted by the kernel, on a grid that fills the GPU */
    NATURE_COUNT,
} Nature;

typedef struct {
    const char *name, *label, *unit;
    Nature nature;
    int decimals;
    bool less_is_better;
    bool is_predictable;
} QuantityType;

extern const QuantityType quantities[QUANTITY_COUNT];

/* One launch's value. Each figure is NAN where there is none. */
typedef struct {
    double value;    /* of residency, the least on any SM */
    double spread;   /* of residency, how many more the fullest SM had */
    double reported; /* the driver's promise */
    double sm;       /* the SM with the least, if they differ */
} Sample;

#define NO_SAMPLE ((Sample){NAN, NAN, NAN, NAN})

bool quantity_parse(const char *name, Quantity *quantity, Error *error);

/* To the digits that are kept. */
double quantity_round(Quantity quantity, double value);

/* "132 SMs", or "yes". */
Phrase sample_text(Quantity quantity, Sample sample);

/* Empty for NAN. */
Phrase number_text(double value);

static inline bool sample_falls_short(Sample sample)
{
    return sample.value < sample.reported;
}
