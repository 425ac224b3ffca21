#include "model/fixes.h"

#include "launch/axis.h"
#include "model/occupancy.h"

#include <math.h>

Launch *fix_offer(const Case *at, FixSteps *steps, const char *advice, ...)
{
    FixStep *step = &steps->list[steps->count++];
    va_list arguments;
    va_start(arguments, advice);
    text_fit(step->advice.text, sizeof step->advice.text, advice, arguments);
    va_end(arguments);
    step->launch = *at->launch;
    return &step->launch;
}

static bool still_breaks(const Case *at, const Launch *launch)
{
    Violations violations;
    rules_check(at->model, launch, &violations);
    for (size_t i = 0; i < violations.count; i++)
        if (violations.list[i].rule->cause == at->violation.rule->cause)
            return true;
    return false;
}

int64_t fix_largest_value(const Case *at, const char *name, int64_t step)
{
    const Axis *axis = axis_find(name);
    Launch launch = *at->launch;
    int64_t low = UNKNOWN;
    for (int64_t high = axis_get(axis, at->launch) / step; low < high;) {
        int64_t middle = high - (high - low - 1) / 2;
        axis_set(axis, &launch, middle * step);
        if (still_breaks(at, &launch))
            high = middle - 1;
        else
            low = middle;
    }
    return low == UNKNOWN ? UNKNOWN : low * step;
}

Shape shape_min(Shape a, Shape b)
{
    return (Shape){number_min(a.x, b.x), number_min(a.y, b.y), number_min(a.z, b.z)};
}

Shape shape_at_least_one(Shape shape)
{
    return (Shape){number_max(shape.x, 1), number_max(shape.y, 1), number_max(shape.z, 1)};
}

Shape shape_shrink(Shape shape, int64_t volume)
{
    Shape result = shape;
    int64_t *sides[] = {&result.z, &result.y, &result.x};
    const int64_t original[] = {shape.z, shape.y, shape.x};
    while (shape_volume(result) > volume) {
        double excess = (double)result.x * (double)result.y * (double)result.z / (double)volume;
        double factor = pow(excess, 1.0 / ((result.x > 1) + (result.y > 1) + (result.z > 1)));
        for (int i = 0; i < 3; i++)
            *sides[i] = number_max(
                number_min((int64_t)((double)*sides[i] / factor + 1e-9), *sides[i] - 1), 1);
    }
    for (int i = 0; i < 3; i++)
        *sides[i] = number_min(original[i], volume / (shape_volume(result) / *sides[i]));
    return result;
}

void fix_offer_block(const Case *at, FixSteps *steps, int64_t threads)
{
    /* Other limits on the block are met at once, so that the advice gives one size. */
    const KernelNeeds *needs = &at->launch->kernel;
    int64_t by_regs = occupancy_threads_for_regs(at->model, needs->regs);
    threads = number_min(threads, by_regs > 0 ? by_regs : threads);
    threads = number_min(threads, needs->launch_bounds > 0 ? needs->launch_bounds : threads);
    if (threads < 1)
        return;
    Shape largest = {at->limit[LIMIT_BLOCK_X], at->limit[LIMIT_BLOCK_Y], at->limit[LIMIT_BLOCK_Z]};
    Shape block = shape_min(shape_shrink(shape_at_least_one(at->launch->block), threads), largest);
    fix_offer(at, steps, "Use blocks of %s threads, and more of them.", shape_text(block).text)
        ->block = block;
}

void fix_offer_cluster(const Case *at, FixSteps *steps)
{
    Shape cluster = shape_shrink(launch_effective_cluster(at->launch), at->violation.limit);
    fix_offer(at, steps, "Use clusters of %s blocks.", shape_text(cluster).text)->cluster = cluster;
}
