/* Arithmetic on counts and sizes, which are never negative. Overflow saturates, so a product that
 * is too large for 64 bits is still larger than every limit. */
#pragma once

#include <stdint.h>

/* A value that was not given, not reported or not measured. Unknown is never zero. */
#define UNKNOWN INT64_C(-1)

#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

static inline int64_t number_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t number_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t number_or(int64_t value, int64_t fallback)
{
    return value == UNKNOWN ? fallback : value;
}

static inline int64_t number_add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline int64_t number_multiply(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t number_divide_up(int64_t value, int64_t unit)
{
    return value / unit + (value % unit != 0);
}

static inline int64_t number_round_up(int64_t value, int64_t unit)
{
    return number_multiply(number_divide_up(value, unit), unit);
}

static inline int64_t number_to_mib(int64_t bytes)
{
    return bytes == UNKNOWN ? UNKNOWN : bytes / MIB;
}
