#include "watch/incident.h"

#include "base/memory.h"
#include "launch/codes.h"
#include "watch/launch_of.h"
#include "watch/site.h"

#include <string.h>

const char *const incident_kind_names[INCIDENT_KIND_COUNT] = {"failure", "sticky", "truncation"};

static Setup setup_of(const Event *event)
{
    Setup setup = event->setup;

    /* No stand-in is tried, and the program's runtime shows only in its choice of error. */
    setup.predicted = true;
    if (event->error == CODE_INVALID_CONFIGURATION)
        setup.runtime_cuda = PLAIN_SHAPE_ERRORS_CUDA - 1;

    setup.device.free_memory_bytes = UNKNOWN;
    return setup;
}

/* A launch that cannot grow the stack has freed the old one, which the reading then includes. */
static int64_t free_before_launch(const Event *event, const Model *model)
{
    int64_t after = event->setup.device.free_memory_bytes;
    if (event->error != CODE_OUT_OF_MEMORY || after == UNKNOWN ||
        event->resources.local_bytes <= model->stack_bytes)
        return UNKNOWN;
    int64_t freed =
        number_multiply(model->stack_bytes + STACK_OVERHEAD_BYTES, model_resident_threads(model));
    return number_max(after - freed, 0);
}

static Launch launch_of(const Event *event, const Model *model)
{
    Launch launch = launch_of_call(&event->asked, &event->resources, event->driver_log, model);
    launch.free_memory_bytes = free_before_launch(event, model);
    if (event->act != ACT_OPTIN)
        return launch;
    Launch smallest = launch_smallest();
    smallest.kernel = launch.kernel;
    smallest.optin_bytes = smallest.dynamic_shared_bytes = launch.dynamic_shared_bytes;
    return smallest;
}

static Violation find_broken(const Event *event, const Model *model, const Launch *launch)
{
    Violations violations;
    rules_check(model, launch, &violations);
    FOR_EACH (broken, violations.list, violations.count)
        if (broken->error == event->error &&
            broken->stage == (event->act == ACT_OPTIN ? STAGE_CONFIGURE : STAGE_LAUNCH))
            return *broken;
    return (Violation){NULL};
}

static bool can_judge(const Event *event)
{
    bool has_request =
        event->act == ACT_OPTIN ? event->asked.shared_bytes >= 0 : event->asked.block.x != UNKNOWN;
    return has_request && event->setup.device.capability > 0;
}

Incident incident_diagnose(const Event *event)
{
    if (!event->error)
        return (Incident){event, INCIDENT_TRUNCATION};
    if (code_is_sticky(event->error))
        return (Incident){event, INCIDENT_STICKY};
    if (code_is_missing_image(event->error))
        return (Incident){event, INCIDENT_FAILURE, CAUSE_NO_KERNEL_IMAGE};
    Incident incident = {event, INCIDENT_FAILURE, CAUSE_UNEXPLAINED};
    if (!can_judge(event))
        return incident;
    Setup setup = setup_of(event);
    Model model = model_for_setup(&setup);
    Launch launch = launch_of(event, &model);
    incident.broken = find_broken(event, &model, &launch);
    if (!incident_is_explained(&incident))
        return incident;
    incident.cause = incident.broken.rule->cause;
    incident.explanation = explain_launch(&setup, &launch);
    /* The rest would be about a launch that the program has not made. */
    if (event->act == ACT_OPTIN)
        incident.explanation.violations.count = 1;
    return incident;
}

bool incident_repeats(const Event *a, const Event *b)
{
    return a->error == b->error && a->asked.cooperative == b->asked.cooperative &&
           memcmp(&a->asked, &b->asked, offsetof(Asked, cooperative)) == 0 &&
           memcmp(&a->resources, &b->resources, offsetof(Resources, nonportable)) == 0 &&
           a->setup.device.capability == b->setup.device.capability &&
           event_log_length(a->driver_log) == event_log_length(b->driver_log) &&
           memcmp(a->driver_log, b->driver_log, event_log_length(a->driver_log)) == 0 &&
           text_equal(a->call, b->call) && text_equal(a->kernel, b->kernel) &&
           site_equal_throughout(a, b);
}

bool incident_is_like(const Incident *a, const Incident *b)
{
    return a->kind == b->kind && a->cause == b->cause &&
           (incident_is_explained(a) || a->event->error == b->event->error) &&
           text_equal(a->event->kernel, b->event->kernel) && site_equal(a->event, b->event);
}

void incident_release(Incident *incident)
{
    explanation_release(&incident->explanation);
}
