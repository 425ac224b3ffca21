#include "watch/incident.h"

#include "base/memory.h"
#include "inspect/log_line.h"
#include "launch/codes.h"
#include "launch/value.h"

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

/* The driver gives one largest block, for the registers and the launch bounds together. Bounds that
 * the registers would impose anyway show only in its log. */
static int64_t launch_bounds_of(const Event *event, const Model *model)
{
    int64_t most = event->resources.max_threads;
    int64_t without = number_min(occupancy_threads_for_regs(model, event->resources.regs),
                                 model->limits.of[LIMIT_BLOCK_THREADS]);
    return most < without || strstr(event->driver_log, "maximum set at compilation") ? most
                                                                                     : UNKNOWN;
}

/* No attribute tells these two, but the driver's log names the one that a launch breaks. */
static void read_declarations_in_log(const char *log, KernelNeeds *needs)
{
    const char *block = strstr(log, "block dimensions required by kernel");
    const char *shape = block ? strchr(block, '(') : NULL;
    Shape required;
    Error ignored = {0};
    if (shape &&
        shape_parse(phrase("%.*s", (int)strcspn(shape, ")"), shape).text, &required, &ignored))
        needs->required_block = required;
    needs->max_cluster = log_line_number(log, "greater than function's maximum of ");
}

static KernelNeeds needs_of(const Event *event, const Model *model)
{
    const Resources *resources = &event->resources;
    KernelNeeds needs = launch_smallest().kernel;
    needs.regs = resources->regs;
    needs.static_shared_bytes = resources->static_shared_bytes;
    needs.arch_specific = resources->static_shared_bytes > model->limits.of[LIMIT_BLOCK_SHARED];
    needs.local_bytes = resources->local_bytes;
    needs.param_bytes = resources->param_bytes;
    needs.launch_bounds = launch_bounds_of(event, model);
    needs.explicit_cluster = resources->explicit_cluster;
    if (resources->cluster.x > 0)
        needs.required_cluster = resources->cluster;
    read_declarations_in_log(event->driver_log, &needs);
    return needs;
}

static Launch launch_of(const Event *event, const Model *model)
{
    const Resources *resources = &event->resources;
    Launch launch = launch_smallest();
    launch.kernel = needs_of(event, model);
    launch.dynamic_shared_bytes = launch_truncate_shared(event->asked.shared_bytes);
    if (event->act == ACT_OPTIN) {
        launch.optin_bytes = launch.dynamic_shared_bytes;
        return launch;
    }
    launch.block = event->asked.block;
    launch.grid = event->asked.grid;
    launch.cluster = event->asked.cluster;

    launch.cooperative = event->asked.cooperative;
    launch.nonportable = resources->nonportable;
    launch.free_memory_bytes = free_before_launch(event, model);
    Limit by_default = launch.kernel.arch_specific ? LIMIT_OPTIN_SHARED : LIMIT_BLOCK_SHARED;
    if (resources->max_dynamic_shared_bytes + resources->static_shared_bytes !=
        model->limits.of[by_default])
        launch.optin_bytes = resources->max_dynamic_shared_bytes;
    return launch;
}

static Cause cause_of(const Event *event, const Model *model, const Launch *launch)
{
    Violations violations;
    rules_check(model, launch, &violations);
    FOR_EACH (broken, violations.list, violations.count)
        if (broken->error == event->error &&
            broken->stage == (event->act == ACT_OPTIN ? STAGE_CONFIGURE : STAGE_LAUNCH))
            return broken->rule->cause;
    return CAUSE_UNEXPLAINED;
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
    Incident incident = {event, INCIDENT_FAILURE, CAUSE_UNEXPLAINED};
    if (!can_judge(event))
        return incident;
    Setup setup = setup_of(event);
    Model model = model_for_setup(&setup);
    Launch launch = launch_of(event, &model);
    incident.cause = cause_of(event, &model, &launch);

    if (incident_is_explained(&incident))
        incident.explanation = explain_launch(&setup, &launch);
    /* The rest would be about a launch that the program has not made. */
    if (incident_is_explained(&incident) && event->act == ACT_OPTIN)
        incident.explanation.violations.count = 1;
    return incident;
}

static bool same_frames(const Event *a, const Event *b)
{
    bool same = a->frame_count == b->frame_count;
    for (size_t i = 0; same && i < a->frame_count; i++)
        same = a->frames[i].offset == b->frames[i].offset &&
               text_equal(a->frames[i].module, b->frames[i].module);
    return same;
}

bool incident_repeats(const Event *a, const Event *b)
{
    return a->error == b->error && a->asked.cooperative == b->asked.cooperative &&
           memcmp(&a->asked, &b->asked, offsetof(Asked, cooperative)) == 0 &&
           memcmp(&a->resources, &b->resources, offsetof(Resources, nonportable)) == 0 &&
           a->setup.device.capability == b->setup.device.capability &&
           event_log_length(a->driver_log) == event_log_length(b->driver_log) &&
           memcmp(a->driver_log, b->driver_log, event_log_length(a->driver_log)) == 0 &&
           text_equal(a->call, b->call) && text_equal(a->kernel, b->kernel) && same_frames(a, b);
}

void incident_release(Incident *incident)
{
    explanation_release(&incident->explanation);
}
