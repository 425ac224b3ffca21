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
    const char *word; /* if it is one of the familiar limits, its name in JSON */
    bool known_deviation;
    bool is_excused; /* it allows less, for a reason that is no fault */
    bool has_example;
    Launch example; /* the first launch that fails, or the last that works if it allows more */
} LimitCheck;

/* One check for each edge in the results, and for each that a full run would have added. `judge`
 * is the model that the cells are compared with. The caller frees the list. */
LimitCheck *verify_limits(const Results *results, const Model *judge, size_t *count);

/* Either of the last two may be UNKNOWN. */
Agreement agreement_of(int64_t measured, int64_t documented, int64_t reported);

/* Not tested, and with no figure. */
LimitCheck limit_check_blank(Phrase id, const char *title);
/* Excuses a check that allows less, if the process may have only a part of the GPU. */
void limit_check_allow_share(LimitCheck *check, const Device *device);
bool limit_check_fails(const LimitCheck *check);
