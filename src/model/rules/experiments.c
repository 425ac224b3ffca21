/* The limits that experiments try. */
#include "model/fixes.h"

static void lower_amount(const Case *at, FixSteps *steps)
{
    fix_offer(at, steps, "Use at most %ld.", at->violation.limit)->amount = at->violation.limit;
}

/* Each grid of the experiment is one block. */
static bool exceeds_grids(Case *at)
{
    if (!launch_tries(at->launch, CAUSE_CONCURRENCY))
        return false;
    if (at->limit[LIMIT_SM_COUNT] != UNKNOWN)
        at->violation.limit =
            number_min(at->violation.limit, at->limit[LIMIT_SM_COUNT] * at->limit[LIMIT_SM_BLOCKS]);
    if (rule_exceeds(at, at->launch->amount))
        return true;
    at->violation.certainty = CERTAINTY_POSSIBLE;
    return at->model->is_shared && at->launch->amount > 1;
}

RULE(900, "resident-grids", CAUSE_CONCURRENCY, STAGE_RUN, 0, LIMIT_RESIDENT_GRIDS, exceeds_grids,
     "{{limit}} kernels can run at once, not {{asked}}.", lower_amount);

static bool exceeds_extent(Case *at)
{
    if (!launch_tries(at->launch, CAUSE_EXTENT))
        return false;
    at->violation.limit = at->model->reported_amounts[at->launch->experiment];
    /* The driver does not hold every extent to what it reports. */
    at->violation.certainty = CERTAINTY_LIKELY;
    return at->violation.limit != UNKNOWN && rule_exceeds(at, at->launch->amount);
}

RULE(910, "extent", CAUSE_EXTENT, STAGE_CONFIGURE, CODE_INVALID_VALUE, LIMIT_NONE, exceeds_extent,
     "That extent can be {{limit}}, not {{asked}}.", lower_amount);
