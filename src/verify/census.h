/* How many different GPUs each host has among some results. */
#pragma once

#include "base/text.h"
#include "launch/setup.h"

typedef struct {
    char *host;
    TextList devices; /* one entry each, however many runs it has */
    TextList names;   /* of the same devices */
} CensusHost;

/* Starts zeroed. */
typedef struct {
    CensusHost *hosts;
    size_t host_count;
} Census;

void census_add(Census *census, const Setup *setup);

/* The host's GPUs of that name, or of any if `name` is NULL. */
int64_t census_count(const Census *census, const char *host, const char *name);
/* The most of that name that any host has. */
int64_t census_most(const Census *census, const char *name);

void census_release(Census *census);
