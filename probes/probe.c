#include "probes/probe.h"

#include "base/memory.h"
#include "launch/flags.h"

#include <assert.h>

/* A plane has many cells, so its large grids are checked rather than run. */
enum {
    PLANE_LAUNCH_MS = 2,
    FULL_PLANE_LAUNCH_MS = 100
};

extern const Probe *first_probe[] __asm__("__start_shmoo_probes");
extern const Probe *after_last_probe[] __asm__("__stop_shmoo_probes");

static int by_order(const void *a, const void *b)
{
    return (*(const Probe *const *)a)->order - (*(const Probe *const *)b)->order;
}

const Probe *const *probes_all(size_t *count)
{
    *count = (size_t)(after_last_probe - first_probe);
    qsort(first_probe, *count, sizeof(const Probe *), by_order);
    return first_probe;
}

bool probes_check_names(const char *const *names, size_t count, Error *error)
{
    size_t probe_count;
    const Probe *const *probes = probes_all(&probe_count);
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < probe_count && !text_equal(probes[at]->name, names[i]))
            at++;
        if (at == probe_count)
            return FAIL_INPUT(error, "unknown probe '%s'; 'shmoo list probes' names them",
                              names[i]);
    }
    return true;
}

void probes_plan(Results *results, const Setup *setup, Depth depth, const char *const *names,
                 size_t count)
{
    Model model = model_for_setup(setup);
    Plan plan = {results, NULL, depth, setup, &model, model.limits.of};
    size_t probe_count;
    const Probe *const *probes = probes_all(&probe_count);
    for (size_t i = 0; i < probe_count; i++) {
        plan.probe = probes[i];
        if (count == 0 || text_find(names, count, plan.probe->name) >= 0)
            plan.probe->plan(&plan);
    }
}

static Launch launch_of(const char *flags)
{
    Launch launch;
    Error error = {0};
    flags_parse(flags ? flags : "", &launch, &error);
    assert(error.kind == ERROR_NONE);
    return launch;
}

void plan_sweep(Plan *plan, SweepPlan sweep)
{
    if (plan->depth == DEPTH_QUICK || plan->depth < sweep.depth)
        return;
    Sweep planned = {
        .label = label_new(plan->probe->name, sweep.name, sweep.title),
        .base = launch_of(sweep.launch),
        .budget = {plan->depth == DEPTH_FULL ? FULL_PLANE_LAUNCH_MS : PLANE_LAUNCH_MS,
                   sweep.depth == DEPTH_FULL},
    };
    const char *ranges[] = {sweep.x, sweep.y, sweep.z};
    Error error = {0};
    for (size_t axis = 0; axis < SWEEP_AXES && ranges[axis] && error.kind == ERROR_NONE; axis++)
        sweep_add_range(&planned, ranges[axis], &error);
    if (error.kind == ERROR_NONE) {
        *ARRAY_PUSH(plan->results->sweeps, plan->results->sweep_count) = planned;
        return;
    }
    /* Ranges come from the device's limits, and a strange enough device can make them invalid. */
    plan_omit(plan, sweep.name, error.message);
    sweep_release(&planned);
}

void plan_edge(Plan *plan, EdgePlan edge)
{
    if (plan->depth < edge.depth)
        return;
    *ARRAY_PUSH(plan->results->edges, plan->results->edge_count) = (Edge){
        .label = label_new(plan->probe->name, edge.name, edge.title),
        .base = launch_of(edge.launch),
        .axis = axis_find(edge.axis),
        .follower = edge.follower ? axis_find(edge.follower) : NULL,
        .low = edge.low,
        .high = number_max(edge.high, edge.low),
        .step = edge.step ? edge.step : 1,
        .ignores_memory = edge.ignores_memory,
        .budget = {LONGEST_LAUNCH_MS, edge.depth == DEPTH_FULL},
        .ask = edge.ask ? (Fact)text_find(fact_names, FACT_COUNT, edge.ask) : FACT_NONE,
        .reported = UNKNOWN,
    };
}

void plan_observation(Plan *plan, ObservationPlan observation)
{
    if (plan->depth == DEPTH_QUICK)
        return;
    *ARRAY_PUSH(plan->results->observations, plan->results->observation_count) = (Observation){
        .label = label_new(plan->probe->name, observation.name, observation.title),
        .launch = launch_of(observation.launch),
        .api =
            observation.api ? (Api)text_find(api_names, API_COUNT, observation.api) : API_DEFAULT,
        .detail = detail_blank(),
    };
}

void plan_omit(Plan *plan, const char *name, const char *reason)
{
    *ARRAY_PUSH(plan->results->omissions, plan->results->omission_count) =
        label_new(plan->probe->name, name, reason);
}
