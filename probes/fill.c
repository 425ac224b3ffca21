#include "probes/probe.h"

static void plan_fill(Plan *plan)
{
    plan_observation(plan, (ObservationPlan){"sms", "Patterns in registers and shared memory",
                                             "--experiment fill", .is_quick = true});
}

PROBE(170, "fill", "whether every SM holds patterns in its registers and shared memory", plan_fill);
