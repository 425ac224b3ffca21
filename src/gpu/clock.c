/* The SM clock, counted against the GPU's own timer. */
#include "gpu/group.h"

#include "base/clock.h"
#include "kernels/generate.h"
#include "launch/axis.h"

EMBED(clock_template, "kernels/clock.ptx.in");

enum {
    WINDOW_NS = 500000,
    FEWEST_COUNTS = 4,
    WARM_UP_MS = 500,
    LONGEST_WARM_UP_MS = 2000
};

static Bytes clock_source(const Recipe *recipe)
{
    return kernel_from_template(recipe, clock_template, &(Blank){0});
}

/* NAN if the timer stood still, or another job's turn came between. */
static bool count_once(const JobGroup *group, double *mhz)
{
    Context *context = group->context;
    Launch launch = launch_smallest();
    uint64_t counted[2]; /* cycles and nanoseconds */
    if (!context_clear_reports(context, 0, sizeof counted))
        return false;
    int status =
        submit_launch(&context->kernels[context->channel->helper_slot], &launch, context->lanes,
                      context->lanes->stream, context->device_reports, WINDOW_NS);
    if (status)
        group->jobs->cell = cell_failed(OUTCOME_REJECTED, STAGE_LAUNCH, status);
    if (!context_fetch_reports(context, 0, sizeof counted))
        return false;
    context_beat(context);
    memcpy(counted, context->reports, sizeof counted);
    bool is_undisturbed = counted[1] >= WINDOW_NS && counted[1] < WINDOW_NS * 5 / 4;
    *mhz = is_undisturbed ? 1000 * (double)counted[0] / (double)counted[1] : NAN;
    return true;
}

/* A GPU that idles at a low clock raises it under load, so the kernel runs again and again, and the
 * highest count stands. One that is still far below the reported clock gets longer. */
static bool has_had_its_time(double highest_mhz, double reported_mhz, int64_t elapsed_ms)
{
    if (reported_mhz > 0 && highest_mhz >= 0.9 * reported_mhz)
        return true;
    return elapsed_ms > (highest_mhz < 0.6 * reported_mhz ? LONGEST_WARM_UP_MS : WARM_UP_MS);
}

static bool measure_clock(const JobGroup *group)
{
    Context *context = group->context;
    double reported =
        (double)details_attribute(&context->channel->setup.details, "clock_rate") / 1000;
    double highest = NAN;
    int64_t start = clock_now_ms();
    for (int count = 0;
         count < FEWEST_COUNTS || !has_had_its_time(highest, reported, clock_now_ms() - start);
         count++) {
        double mhz;
        if (!count_once(group, &mhz))
            return false;
        highest = fmax(highest, mhz);
    }
    group->jobs->sample.value = round(highest);
    return true;
}

QUANTITY(270, "clock-mhz", "SM clock (MHz)", "MHz", QUANTITY_CLOCK, measure_clock,
         .needs_helper = true, .helper_source = clock_source);
