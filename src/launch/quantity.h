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
    QUANTITY_SUBMIT,
    QUANTITY_ROUND_TRIP,
    QUANTITY_QUEUED,
    QUANTITY_QUEUE_DEPTH,
    QUANTITY_INSTANTIATE,
    QUANTITY_DRIVER_START,
    QUANTITY_CONTEXT_START,
    QUANTITY_CONTEXT_MEMORY,
    QUANTITY_MODULE_MEMORY,
    QUANTITY_LAUNCH_MEMORY,
    QUANTITY_COUNT,
} Quantity;

typedef enum {
    NATURE_RESIDENCY, /* counted by the kernel, on a grid that fills the GPU */
    NATURE_COUNT,
    NATURE_MEMORY,    /* taken in a fresh worker */
    NATURE_HOST_TIME, /* taken in several */
    NATURE_GPU_TIME,
} Nature;

typedef struct {
    const char *name, *label, *unit;
    Nature nature;
    int decimals;
    bool less_is_better;
    double resolution;     /* a change of no more than this means nothing */
    double wavers_percent; /* how far whole runs on one host differ, though their workers agree */
    bool is_predictable;
} QuantityType;

extern const QuantityType quantities[QUANTITY_COUNT];

/* One launch's value. Each figure is NAN where there is none. */
typedef struct {
    double value;    /* of residency, the least on any SM; of a time, the middle worker's */
    double spread;   /* of residency, how many more the fullest SM had; of a time, their range */
    double reported; /* the driver's promise */
    double sm;       /* the SM with the least, if they differ */
} Sample;

#define NO_SAMPLE ((Sample){NAN, NAN, NAN, NAN})

bool quantity_parse(const char *name, Quantity *quantity, Error *error);

/* To the digits that are kept. */
double quantity_round(Quantity quantity, double value);

/* "132 SMs", or "yes". */
Phrase sample_text(Quantity quantity, Sample sample);

/* Into ascending order. */
void values_sort(double *values, size_t count);
/* Sorts them too. There must be one at least. */
double values_median(double *values, size_t count);

/* Empty for NAN. */
Phrase number_text(double value);

static inline bool quantity_is_time(Quantity quantity)
{
    return quantities[quantity].nature >= NATURE_HOST_TIME;
}

static inline bool quantity_needs_fresh_worker(Quantity quantity)
{
    return quantities[quantity].nature >= NATURE_MEMORY;
}

static inline bool sample_falls_short(Sample sample)
{
    return sample.value < sample.reported;
}

static inline bool quantity_is_cost(Quantity quantity)
{
    return quantity && quantities[quantity].nature != NATURE_RESIDENCY;
}
