#pragma once

/* What is zeroed has not been judged, so a pass has to be earned. */
typedef enum {
    VERDICT_INCOMPLETE,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_COUNT,
} Verdict;

static const Verdict verdicts_worst_first[] = {VERDICT_FAIL, VERDICT_INCOMPLETE, VERDICT_PASS};

static inline Verdict verdict_worse(Verdict a, Verdict b)
{
    return a == VERDICT_FAIL || b == VERDICT_PASS ? a : b;
}

static inline const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_INCOMPLETE] = "INCOMPLETE", [VERDICT_PASS] = "PASS", [VERDICT_FAIL] = "FAIL"};
    return names[verdict];
}
