/* What a kernel's code can hold beside registers and shared memory: barriers and constant data. */
#include "model/fixes.h"

static bool exceeds_barriers(Case *at)
{
    return rule_exceeds(at, at->launch->kernel.barriers);
}

static void fix_barriers(const Case *at, FixSteps *steps)
{
    int64_t most = at->violation.limit;
    fix_offer(at, steps, "Number the barriers from 0 to %ld, and use them again.", most - 1)
        ->kernel.barriers = most;
}

RULE(90, "barriers", CAUSE_BARRIERS, STAGE_COMPILE, 0, LIMIT_BLOCK_BARRIERS, exceeds_barriers,
     "A block can have {{limit}} named barriers, not {{asked}}.", fix_barriers);

static bool exceeds_constant(Case *at)
{
    return rule_exceeds(at, at->launch->kernel.constant_bytes);
}

static void fix_constant(const Case *at, FixSteps *steps)
{
    int64_t most = at->violation.limit;
    fix_offer(
        at, steps,
        "Keep at most %ld bytes __constant__ in one file, and make the rest __device__ const.",
        most)
        ->kernel.constant_bytes = most;
}

RULE(130, "constant-data", CAUSE_CONSTANT_MEMORY, STAGE_COMPILE, 0, LIMIT_CONSTANT,
     exceeds_constant, "The constant data take {{asked}} bytes, and the most is {{limit}}.",
     fix_constant);
