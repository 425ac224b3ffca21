#include "model/deviation.h"

bool deviation_find(const Model *model, DeviationId which, Deviation *deviation)
{
    const int64_t *limit = model->limits.of;
    switch (which) {
    case DEVIATION_STATIC_SHARED:
        *deviation =
            (Deviation){limit[LIMIT_OPTIN_SHARED],
                        "the driver's JIT takes static shared memory up to the opt-in limit"};
        return model->route == ROUTE_JIT;
    case DEVIATION_LEGACY_PARAMS:
        *deviation = (Deviation){4352, "PTX before ISA 8.1 takes 4352 parameter bytes"};
        return limit[LIMIT_LEGACY_PARAMS] == 4096;
    case DEVIATION_LOCAL:
        *deviation = (Deviation){512 * KIB - STACK_OVERHEAD_BYTES,
                                 "the driver keeps 576 bytes of the 512 KiB for itself"};
        return limit[LIMIT_LOCAL] == 512 * KIB;
    default:
        return false;
    }
}
