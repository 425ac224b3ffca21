/* Compares one device's results with the documents, the driver's reports and the model. */
#pragma once

#include "checks/checks.h"
#include "verify/limit_checks.h"

#include <jansson.h>

#define LIMIT_KIND "limit"

typedef enum {
    ANOMALY_FAULT,       /* wrong, crashed or timed out */
    ANOMALY_HOLE,        /* rejected against the rules, between launches that work */
    ANOMALY_UNEXPLAINED, /* rejected against the rules */
    ANOMALY_SURPLUS,     /* works against the rules */
    ANOMALY_DEVIATION,   /* a known one */
    ANOMALY_SHORTFALL,   /* fewer are resident than promised */
    ANOMALY_EXTRA,       /* more are */
    ANOMALY_CARVEOUT,    /* more are, under a carve-out, which is only a preference */
    ANOMALY_COUNT,
    ANOMALY_NONE = ANOMALY_COUNT,
} Anomaly;

extern const char *const anomaly_names[ANOMALY_COUNT];

enum {
    FINDING_EXAMPLES = 5
};

typedef struct {
    Launch launch;
    Cell cell;
    Sample sample;
    double predicted;         /* NAN if the model has no value */
    const Readback *readback; /* in the results; may be NULL */
} Example;

/* The launches of one part that share an anomaly. */
typedef struct {
    Anomaly anomaly;
    bool fails;
    Phrase id;
    const char *probe; /* in the results */
    Api api;
    const Quantity *quantity; /* if the anomaly is in its values */
    size_t count;
    Example examples[FINDING_EXAMPLES]; /* the first few */
} Finding;

static inline bool finding_is_known_deviation(const Finding *finding)
{
    return finding->anomaly == ANOMALY_DEVIATION || finding->anomaly == ANOMALY_CARVEOUT;
}

typedef struct {
    bool documented; /* false for a GPU that no table knows, which its inferred model judges */
    LimitCheck *limits;
    size_t limit_count;
    Finding *findings;
    size_t finding_count;
    size_t launch_count;        /* compared with the model */
    const char *incompleteness; /* NULL, or why it cannot pass */
} Verification;

Verification verify_results(const Results *results);
void verification_release(Verification *verification);

void verify_add_kinds(TextList *kinds);

/* Adds a check for each limit and finding, and closes the device's. Returns the same as JSON. */
json_t *verification_add_checks(const Verification *verification, const Setup *setup,
                                Checks *checks, const ListedGpu *device);

/* Verifies the results, and adds their checks. */
void verify_into(Checks *checks, const Results *results);
