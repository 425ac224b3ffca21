#include "model/fixes.h"

#include "model/predict.h"

/* More than there are rules; it only ends a chain of steps that undo each other. */
enum {
    MOST_STEPS = RULE_LIMIT
};

/* A declaration leaves no choice, so it is met before anything is made to fit around it. */
static bool first_to_fix(const Model *model, const Launch *launch, Violation *violation)
{
    Violations violations;
    rules_check(model, launch, &violations);
    FOR_EACH (broken, violations.list, violations.count) {
        if (broken->rule->is_declared) {
            *violation = *broken;
            return true;
        }
    }
    return model_first_violation(model, launch, violation);
}

/* A fix must also hold once the compiler has rounded the static shared size up. */
static bool find_violation(const Model *model, Launch *launch, Violation *violation)
{
    if (first_to_fix(model, launch, violation))
        return true;
    Launch rounded = *launch;
    launch_round_up(&rounded);
    Launch built = *launch;
    built.kernel.static_shared_bytes = rounded.kernel.static_shared_bytes;
    if (!model_first_violation(model, &built, violation))
        return false;
    *launch = built;
    return true;
}

/* Undoes launch_as_run() on a step's launch, so that it says only what the step changed. */
static Launch as_asked(Launch fixed, const Launch *run, const Launch *asked)
{
    if (shape_equal(fixed.block, run->block))
        fixed.block = asked->block;
    if (shape_equal(fixed.cluster, run->cluster))
        fixed.cluster = asked->cluster;
    fixed.kernel.blocks_are_clusters = asked->kernel.blocks_are_clusters;
    Shape cluster = shape_at_least_one(shape_or_ones(asked->kernel.required_cluster));
    if (asked->kernel.blocks_are_clusters)
        fixed.grid =
            (Shape){fixed.grid.x / cluster.x, fixed.grid.y / cluster.y, fixed.grid.z / cluster.z};
    return fixed;
}

static FixSteps steps_for(const Model *model, const Launch *launch, const Violation *violation)
{
    Launch run = launch_as_run(launch);
    FixSteps offered = {.count = 0};
    violation->rule->add_fixes(&(Case){model, model->limits.of, &run, *violation}, &offered);
    FixSteps steps = {.count = 0};
    FOR_EACH (step, offered.list, offered.count) {
        step->launch = as_asked(step->launch, &run, launch);
        Violation next;
        if (violation->rule->is_declared || !first_to_fix(model, &step->launch, &next) ||
            !next.rule->is_declared)
            steps.list[steps.count++] = *step;
    }
    return steps;
}

/* Takes the step, and then the likeliest one for each violation that is left. */
static bool complete(const Model *model, FixStep step, Fix *fix)
{
    *fix = (Fix){0};
    for (int taken = 0; taken < MOST_STEPS; taken++) {
        text_append(&fix->advice, "%s%s", taken ? " " : "", step.advice.text);
        fix->launch = step.launch;
        Violation violation;
        if (!find_violation(model, &fix->launch, &violation))
            return true;
        FixSteps next = steps_for(model, &fix->launch, &violation);
        if (next.count == 0)
            return false;
        step = next.list[0];
    }
    return false;
}

Fix *fixes_find(const Model *model, const Launch *launch, size_t *count)
{
    Fix *fixes = NULL;
    *count = 0;
    Violation violation;
    if (!first_to_fix(model, launch, &violation))
        return NULL;
    FixSteps steps = steps_for(model, launch, &violation);
    for (size_t i = 0; i < steps.count; i++) {
        Fix fix;
        bool is_new = complete(model, steps.list[i], &fix);
        for (size_t earlier = 0; is_new && earlier < *count; earlier++)
            is_new = !launch_equal(&fixes[earlier].launch, &fix.launch);
        if (is_new)
            *ARRAY_PUSH(fixes, *count) = fix;
        else
            free(fix.advice);
    }
    return fixes;
}
