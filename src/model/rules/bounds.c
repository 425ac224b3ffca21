/* The blocks that a kernel declares itself fit for. */
#include "model/fix_steps.h"

static bool exceeds_bounds(Case *at)
{
    at->violation.limit = at->launch->kernel.launch_bounds;
    return at->violation.limit > 0 && rule_exceeds(at, shape_volume(at->launch->block));
}

static void mend_bounds(const Case *at, FixSteps *steps)
{
    int64_t threads = at->violation.asked;
    fix_offer_block(at, steps, at->violation.limit);
    fix_offer(at, steps, "Declare __launch_bounds__(%ld).", threads)->kernel.launch_bounds =
        threads;
}

RULE(400, "launch-bounds", CAUSE_LAUNCH_BOUNDS, STAGE_LAUNCH, CODE_INVALID_VALUE, LIMIT_NONE,
     exceeds_bounds, "The block has {{asked}} threads, and the kernel declares at most {{limit}}.",
     mend_bounds);
