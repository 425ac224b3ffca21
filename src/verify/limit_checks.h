/* Each limit three ways: documented, reported by the driver, and measured. */
#pragma once

#include "model/model.h"
#include "results/results.h"

typedef enum {
    AGREEMENT_MATCHES,
    AGREEMENT_ALLOWS_MORE,
    AGREEMENT_ALLOWS_LESS,
    AGREEMENT_NOT_TESTED,
    AGREEMENT_COUNT,
} Agreement;

extern const char *const agreement_names[AGREEMENT_COUNT];

typedef struct {
    Phrase id, title;
    int64_t documented, reported, measured; /* each may be UNKNOWN */
    Phrase source;
    Agreement agreement;
    Phrase why;
    const LimitType *standard; /* if it is one of the standard limits */
    Unit unit;
    bool is_extent, is_inferred;
    bool known_deviation;
    bool is_excused; /* it allows less, for a reason that is no fault */
    bool has_example;
    Launch example; /* the first launch that fails, or the last that works if it allows more */
} LimitCheck;

/* The standard limits, and then each other edge in the results or that a full run would have added.
 * `judge` is the model that the cells are compared with. The caller frees the list. */
LimitCheck *verify_limits(const Results *results, const Model *judge, size_t *count);

/* Not tested, and with no figure. */
LimitCheck limit_check_blank(Phrase id, const char *title);
bool limit_check_fails(const LimitCheck *check);
/* The documented figure, or the reported one where only that can differ from the measured. */
int64_t limit_check_expected(const LimitCheck *check);
