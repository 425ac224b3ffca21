/* The last word of a verification or a comparison. */
#pragma once

typedef enum {
    CONCLUSION_PASS,
    CONCLUSION_INCOMPLETE,
    CONCLUSION_FAIL,
} Conclusion;

static inline Conclusion conclusion_worse(Conclusion a, Conclusion b)
{
    return a > b ? a : b;
}

static inline const char *conclusion_name(Conclusion conclusion)
{
    static const char *const names[] = {"PASS", "INCOMPLETE", "FAIL"};
    return names[conclusion];
}
