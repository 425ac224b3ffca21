#include "probes/probe.h"

static void through_both(Plan *plan, const char *name, const char *title, const char *launch)
{
    /* The runtime does not start on a driver of an older major version. */
    const Setup *setup = plan->setup;
    bool has_runtime =
        setup->api == API_RUNTIME || setup->driver_cuda / 10 >= setup->runtime_cuda / 10;
    for (int api = 0; api < API_COUNT; api++)
        if (api != API_RUNTIME || has_runtime)
            plan_observation(plan, (ObservationPlan){TEXT("%s-%s", name, api_names[api]), title,
                                                     launch, api_names[api]});
}

static void plan_errors(Plan *plan)
{
    const int64_t *limit = plan->limit;
    int64_t threads = limit[LIMIT_BLOCK_THREADS];
    through_both(plan, "zero-block", "Empty block", "--block 0");
    through_both(plan, "zero-grid", "Empty grid", "--grid 0");
    through_both(plan, "threads", "Too many threads", TEXT("--block %ldx2", threads / 2 + 1));
    through_both(plan, "block-z", "Block z too large",
                 TEXT("--block 1x1x%ld", limit[LIMIT_BLOCK_Z] + 1));
    through_both(plan, "grid-y", "Grid y too large", TEXT("--grid 1x%ld", limit[LIMIT_GRID_Y] + 1));
    through_both(
        plan, "registers", "Too many registers",
        TEXT("--block %ld --regs %ld", threads, number_min(128, limit[LIMIT_THREAD_REGS])));
    through_both(plan, "bounds", "Over the launch bounds", "--block 257 --launch-bounds 256");
    through_both(plan, "shared", "Shared memory without opt-in",
                 TEXT("--dynamic-shared %ld", limit[LIMIT_BLOCK_SHARED] + 1));
    through_both(plan, "optin", "Opt-in too large",
                 TEXT("--optin %ld", limit[LIMIT_OPTIN_SHARED] + 1));
    through_both(plan, "static", "Static shared too large",
                 TEXT("--static-shared %ld", limit[LIMIT_OPTIN_SHARED] + 16));
    through_both(plan, "truncated", "Dynamic shared of 2^32 + 16", "--dynamic-shared 4294967312");
    through_both(plan, "params", "Parameters too large",
                 TEXT("--params %ld", 2 * limit[LIMIT_PARAMS]));
    through_both(plan, "local", "Local memory too large",
                 TEXT("--local %ld", 2 * limit[LIMIT_LOCAL]));
    if (limit[LIMIT_CLUSTER] > 0) {
        through_both(plan, "cluster", "Cluster too large", "--grid 64 --cluster 64");
        through_both(plan, "cluster-grid", "Cluster does not divide the grid",
                     "--grid 3 --cluster 2");
    }
    if (limit[LIMIT_COOPERATIVE] != 0 && limit[LIMIT_SM_COUNT] != UNKNOWN)
        through_both(plan, "cooperative", "Cooperative grid too large",
                     "--cooperative --grid 65535");
}

PROBE(100, "errors", "what each API says about each kind of bad launch", plan_errors);
