/* What can be measured of a launch that works, beyond that it does. */
#pragma once

#include "base/registry.h"
#include "base/text.h"
#include "launch/launch.h"

#include <math.h>

typedef enum {
    QUANTITY_RESIDENCY, /* counted by the kernel, on a grid that fills the GPU */
    QUANTITY_COUNT,
    QUANTITY_MEMORY,    /* taken in a fresh worker */
    QUANTITY_HOST_TIME, /* taken in several */
    QUANTITY_GPU_TIME,
    QUANTITY_CLOCK, /* which rises and falls with load and temperature */
} QuantityKind;

struct JobGroup;
struct Model;
struct Recipe;

/* Each is one QUANTITY() in src/gpu, below the function that measures it. */
typedef struct {
    int order;
    const char *name, *label, *unit;
    QuantityKind kind;
    /* In the worker: sets the sample of each job that has a value. False if the context is lost. */
    bool (*measure)(const struct JobGroup *group);
    /* For a launch that works. NULL if only a GPU can tell. */
    double (*predict)(const struct Model *model, const Launch *launch);
    int decimals;
    bool less_is_better;
    double resolution;    /* a change of no more than this means nothing */
    double noise_percent; /* how far whole runs on one host differ, though their workers agree */
    bool is_yes_or_no;
    bool counts_blocks; /* which only the checking kernel can do */
    bool needs_helper;  /* a second kernel, which holds the stream back while launches are queued */
    Bytes (*helper_source)(const struct Recipe *recipe); /* optional: another kernel in its place */
    bool keeps_graph;          /* the job's graph is built only once, and is never destroyed */
    bool is_bound_in_clusters; /* there it is a lower bound, which depends on where they land */
} Quantity;

#define QUANTITY(...) REGISTER(Quantity, __VA_ARGS__)

extern const Quantity *const *const all_quantities;
extern size_t quantity_count;

/* One launch's value. Each figure is NAN where there is none. */
typedef struct {
    double value;    /* of residency, the least on any SM; of a time, the middle worker's */
    double spread;   /* of residency, how many more the fullest SM had; of a time, their range */
    double reported; /* the driver's promise */
    double sm;       /* the SM with the least, if they differ */
} Sample;

#define NO_SAMPLE ((Sample){NAN, NAN, NAN, NAN})

bool quantity_parse(const char *name, const Quantity **quantity, Error *error);

/* To the digits that are kept. */
double quantity_round(const Quantity *quantity, double value);

/* Likewise rounded. NAN if only a GPU can tell. */
double quantity_predict(const Quantity *quantity, const struct Model *model, const Launch *launch);

/* "132 SMs", or "yes". */
Phrase sample_text(const Quantity *quantity, Sample sample);

/* Into ascending order. */
void values_sort(double *values, size_t count);
/* Sorts them too. There must be one at least. */
double values_median(double *values, size_t count);

/* Empty for NAN. */
Phrase number_text(double value);

static inline bool sample_falls_short(Sample sample)
{
    return sample.value < sample.reported;
}

/* These take NULL, which a part without a quantity has. */
static inline bool quantity_is(const Quantity *quantity, QuantityKind kind)
{
    return quantity && quantity->kind == kind;
}

static inline bool quantity_is_time(const Quantity *quantity)
{
    return quantity_is(quantity, QUANTITY_HOST_TIME) || quantity_is(quantity, QUANTITY_GPU_TIME);
}

static inline bool quantity_needs_fresh_worker(const Quantity *quantity)
{
    return quantity_is_time(quantity) || quantity_is(quantity, QUANTITY_MEMORY);
}

static inline bool quantity_is_cost(const Quantity *quantity)
{
    return quantity && quantity->kind != QUANTITY_RESIDENCY;
}
