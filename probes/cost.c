#include "probes/probe.h"

static void plan_cost(Plan *plan)
{
    static const struct {
        const char *name, *title, *quantity;
    } times[] = {
        {"submit", "Host time to submit", "submit-us"},
        {"round-trip", "Launch and synchronise", "round-trip-us"},
        {"queued", "GPU time of a queued launch", "queued-us"},
    };
    int64_t most = plan->limit[LIMIT_PARAMS];
    Phrase params =
        phrase("params=16,%ld,%ld,%ld", number_min(KIB, most), number_min(4 * KIB, most), most);
    FOR_EACH (time, times, COUNT_OF(times)) {
        plan_sweep(plan, (SweepPlan){TEXT("%s-params", time->name),
                                     TEXT("%s by parameter bytes", time->title), .x = params.text,
                                     .measure = time->quantity});
        plan_sweep(plan, (SweepPlan){TEXT("%s-grid", time->name),
                                     TEXT("%s by grid and block, null kernel", time->title),
                                     "--null", "grid.x=1:64K:x256",
                                     TEXT("threads=32,%ld", plan->limit[LIMIT_BLOCK_THREADS]),
                                     .measure = time->quantity});
    }
    plan_sweep(plan, (SweepPlan){"queue-depth", "Launch queue depth by parameter bytes",
                                 .x = params.text, .measure = "queue-depth"});
    plan_observation(plan, (ObservationPlan){"clock", "The SM clock", .measure = "clock-mhz"});
    plan_observation(
        plan, (ObservationPlan){"driver", "Starting the driver", .measure = "driver-start-ms"});
    plan_observation(plan,
                     (ObservationPlan){"context", "Making a context", .measure = "context-ms"});
}

PROBE(140, "cost", "the time that a launch and a context take", plan_cost);
