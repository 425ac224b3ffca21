/* The SM clock, counted against the GPU's own timer. */
#include "gpu/group.h"

#include "base/clock.h"
#include "kernels/generate.h"
#include "launch/axis.h"

EMBED(clock_template, "kernels/clock.ptx.in");

enum {
    WINDOW_NS = 500000,
    FEWEST_COUNTS = 4,
    WARM_UP_MS = 500
};

static Bytes clock_source(const Recipe *recipe)
{
    return kernel_from_template(recipe, clock_template, &(Blank){0});
}

/* NAN if the timer stood still, or another job's turn came between. */
static bool count_once(Context *context, double *mhz)
{
    Launch launch = launch_smallest();
    uint64_t counted[2]; /* cycles and nanoseconds */
    if (!context_clear_reports(context, 0, sizeof counted))
        return false;
    submit_launch(&context->kernels[context->channel->gate_slot], &launch, context->lanes,
                  context->lanes->stream, context->device_reports, WINDOW_NS);
    if (!context_fetch_reports(context, 0, sizeof counted))
        return false;
    context_beat(context);
    memcpy(counted, context->reports, sizeof counted);
    bool is_undisturbed = counted[1] >= WINDOW_NS && counted[1] < WINDOW_NS * 5 / 4;
    *mhz = is_undisturbed ? 1000 * (double)counted[0] / (double)counted[1] : NAN;
    return true;
}

/* A GPU that idles at a low clock raises it under load. So the kernel runs again and again, until
 * the clock is near the reported one or has had its time, and the highest counts. */
static bool measure_clock(const JobGroup *group)
{
    Context *context = group->context;
    int64_t reported_khz = details_attribute(&context->channel->setup.details, "clock_rate");
    double near_reported = reported_khz > 0 ? 0.9 * (double)reported_khz / 1000 : INFINITY;
    double highest = NAN;
    int64_t deadline = clock_now_ms() + WARM_UP_MS;
    for (int count = 0;
         count < FEWEST_COUNTS || !(highest >= near_reported || clock_now_ms() > deadline);
         count++) {
        double mhz;
        if (!count_once(context, &mhz))
            return false;
        highest = fmax(highest, mhz);
    }
    group->jobs->sample.value = round(highest);
    return true;
}

QUANTITY(270, "clock-mhz", "SM clock (MHz)", "MHz", QUANTITY_CLOCK, measure_clock,
         .needs_gate = true, .gate_source = clock_source);
