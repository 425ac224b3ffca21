/* The last word of a verification or a comparison. */
#pragma once

typedef enum {
    RESULT_PASS,
    RESULT_INCOMPLETE,
    RESULT_FAIL,
} Result;

static inline Result result_worse(Result a, Result b)
{
    return a > b ? a : b;
}

static inline const char *result_name(Result result)
{
    static const char *const names[] = {"PASS", "INCOMPLETE", "FAIL"};
    return names[result];
}
