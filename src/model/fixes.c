#include "model/fixes.h"

#include "base/memory.h"
#include "launch/flags.h"
#include "launch/rounding.h"
#include "model/predict.h"
#include "model/remedies.h"

#include <string.h>

/* More than there are rules; it only ends a chain of remedies that undo each other. */
enum {
    MOST_STEPS = 24
};

/* A fix must also hold once the compiler has rounded the static shared size up. */
static bool find_violation(const Model *model, Launch *launch, Violation *violation)
{
    if (model_first_violation(model, launch, violation))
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

/* Takes the remedy, and then the likeliest one for each violation that is left. */
static bool complete(const Model *model, Remedy remedy, Fix *fix)
{
    *fix = (Fix){0};
    for (int step = 0; step < MOST_STEPS; step++) {
        size_t used = strlen(fix->advice);
        snprintf(fix->advice + used, sizeof fix->advice - used, "%s%s", used ? " " : "",
                 remedy.advice.text);
        fix->launch = remedy.launch;
        Violation violation;
        if (!find_violation(model, &fix->launch, &violation))
            return true;
        Remedies next = remedies_for(model, &fix->launch, &violation);
        if (next.count == 0)
            return false;
        remedy = next.list[0];
    }
    return false;
}

Fix *fixes_find(const Model *model, const Launch *launch, size_t *count)
{
    Fix *fixes = NULL;
    *count = 0;
    Violation violation;
    if (!model_first_violation(model, launch, &violation))
        return NULL;
    Remedies remedies = remedies_for(model, launch, &violation);
    for (size_t i = 0; i < remedies.count; i++) {
        Fix fix;
        bool is_new = complete(model, remedies.list[i], &fix);
        for (size_t earlier = 0; is_new && earlier < *count; earlier++)
            is_new = !flags_equal(&fixes[earlier].launch, &fix.launch);
        if (is_new)
            *ARRAY_PUSH(fixes, *count) = fix;
    }
    return fixes;
}
