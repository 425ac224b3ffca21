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
    DEVIATION_STATIC_SHARED,
    DEVIATION_LEGACY_PARAMS,
    DEVIATION_LOCAL,
    DEVIATION_NONE,
} DeviationId;

/* False where the deviation cannot occur with this model's capability and route. */
bool deviation_find(const Model *model, DeviationId which, Deviation *deviation);
