/* The blocks that a kernel declares itself fit for. */
#include "model/fix_steps.h"

static bool exceeds_bounds(Case *at)
{
    at->violation.limit = at->launch->kernel.launch_bounds;
    return at->violation.limit > 0 && rule_exceeds(at, shape_volume(at->launch->block));
}

static char *bounds_text(const Case *at)
{
    return text_format("The block has %ld threads, and the kernel declares at most %ld.",
                       at->violation.asked, at->violation.limit);
}

static void mend_bounds(const Case *at, FixSteps *steps)
{
    int64_t threads = at->violation.asked;
    fix_offer_block(at, steps, at->violation.limit);
    fix_offer(at, steps, phrase("Declare __launch_bounds__(%ld).", threads))->kernel.launch_bounds =
        threads;
}

RULE(bounds, 400, "launch-bounds", CAUSE_LAUNCH_BOUNDS, STAGE_LAUNCH, CODE_INVALID_VALUE,
     LIMIT_NONE, exceeds_bounds, bounds_text, mend_bounds);
