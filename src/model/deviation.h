/* Known deviations: limits at which real GPUs were found to differ from the documents. */
#pragma once

#include "model/model.h"

enum {
    /* The capability on which each of them was measured. On others they are allowed, not expected.
     */
    DEVIATION_CAPABILITY = 90,
    STACK_OVERHEAD_BYTES = 576 /* that the driver holds for each thread, beside its stack */
};

typedef struct {
    int64_t value;
    const char *text;
} Deviation;

typedef enum {
    DEVIANT_STATIC_SHARED,
    DEVIANT_LEGACY_PARAMS,
    DEVIANT_LOCAL,
    DEVIANT_NONE,
} Deviant;

/* False where the deviation cannot occur with this model's capability and route. */
bool deviation_find(const Model *model, Deviant which, Deviation *deviation);
