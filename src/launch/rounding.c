#include "launch/rounding.h"

static bool raise_to(int64_t *need, int64_t smallest, int64_t step)
{
    if (*need == UNKNOWN)
        return false;
    int64_t asked = *need;
    *need = number_round_up(number_max(asked, smallest), step);
    return *need != asked;
}

bool launch_round_up(Launch *launch)
{
    KernelNeeds *needs = &launch->kernel;
    bool raised = raise_to(&needs->regs, SMALLEST_REGS, 1);
    raised |= raise_to(&needs->param_bytes, SMALLEST_PARAM_BYTES, 1);
    raised |= raise_to(&needs->args, SMALLEST_PARAM_BYTES / ARGUMENT_BYTES, 1);
    raised |= raise_to(&needs->local_bytes, 0, LOCAL_STEP_BYTES);
    if (launch->dynamic_shared_bytes > 0)
        raised |= raise_to(&needs->static_shared_bytes, 0, STATIC_SHARED_STEP_BYTES);
    return raised;
}
