/* What a health check demands of its hosts and GPUs: --expect KEY=VALUE. */
#pragma once

#include "report/document.h"
#include "verify/census.h"

enum {
    EXPECTATION_LIMIT = 16
};

typedef struct ExpectationKey ExpectationKey;

typedef struct {
    const ExpectationKey *key;
    const char *text; /* as it was given, and not copied */
    int64_t number;
} Expectation;

typedef struct {
    Expectation list[EXPECTATION_LIMIT];
    size_t count;
} Expectations;

bool expectations_add(Expectations *expectations, const char *text, Error *error);

/* The check of some devices against them. Starts zeroed but for the first. */
typedef struct {
    const Expectations *expectations;
    Census census;
    int64_t unmeasured; /* devices of the one host that are there, but gave no results */
    TextList unmet[EXPECTATION_LIMIT], unknown[EXPECTATION_LIMIT];
} HealthCheck;

void health_check_device(HealthCheck *check, const Setup *setup);

/* Adds a section and test cases, and returns the same as JSON. */
json_t *health_check_conclude(HealthCheck *check, Document *document);
void health_check_release(HealthCheck *check);
