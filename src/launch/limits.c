#include "launch/limits.h"

#include "base/number.h"

#define LIMIT_TYPE(id, ...) {__VA_ARGS__},
const LimitType limit_types[LIMIT_COUNT] = {LIMITS(LIMIT_TYPE)};

#define LIMIT_NAME(id, name, ...) name,
const char *const limit_names[LIMIT_COUNT] = {LIMITS(LIMIT_NAME)};

Limits limits_unknown(void)
{
    Limits limits;
    for (int i = 0; i < LIMIT_COUNT; i++)
        limits.of[i] = UNKNOWN;
    return limits;
}

void limits_overlay(Limits *limits, const Limits *better)
{
    for (int i = 0; i < LIMIT_COUNT; i++)
        limits->of[i] = number_or(better->of[i], limits->of[i]);
}
