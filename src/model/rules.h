/* The rules that a launch must keep. Each is written once, and serves prediction, the naming of
 * causes and verification alike. */
#pragma once

#include "launch/cell.h"
#include "model/deviation.h"

typedef enum {
    CERTAINTY_SURE,
    CERTAINTY_LIKELY,   /* a rejection is predicted, yet a pass contradicts nothing */
    CERTAINTY_POSSIBLE, /* a pass is predicted, yet this would explain a rejection */
} Certainty;

typedef struct {
    Cause cause;
    Stage stage;
    int error;
    int64_t asked;
    int64_t limit;
    Limit source; /* the figure that the limit comes from; LIMIT_COUNT if it is none of them */
    Deviant deviant;
    Certainty certainty;
} Violation;

/* In the order in which CUDA finds them. */
typedef struct {
    Violation list[32];
    size_t count;
} Violations;

void rules_check(const Model *model, const Launch *launch, Violations *violations);

/* False if a rule cannot judge the launch for want of an SM count. */
bool rules_can_judge(const Model *model, const Launch *launch);

/* The GPU memory that a launch takes for stacks beyond what a context already holds. */
int64_t rules_reservation_bytes(const Model *model, const Launch *launch);
