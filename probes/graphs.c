#include "launch/launch.h"
#include "probes/probe.h"

static void plan_graph_edge(Plan *plan, EdgePlan edge)
{
    Phrase title = phrase("%s, in a graph", edge.title);
    Phrase launch = phrase("--via graph %s", edge.launch ? edge.launch : "");
    edge.title = title.text;
    edge.launch = launch.text;
    edge.depth = edge.depth ? edge.depth : DEPTH_NORMAL;
    plan_edge(plan, edge);
}

static void plan_graphs(Plan *plan)
{
    const int64_t *limit = plan->limit;
    int64_t threads = 2 * limit[LIMIT_BLOCK_THREADS];
    int64_t shared = 2 * limit[LIMIT_OPTIN_SHARED];
    int64_t heavy = number_min(128, limit[LIMIT_THREAD_REGS]);
    plan_graph_edge(plan, (EdgePlan){"block-x", "Block x", .axis = "block.x", 1, threads});
    plan_graph_edge(plan, (EdgePlan){"block-y", "Block y", .axis = "block.y", 1, threads});
    plan_graph_edge(plan, (EdgePlan){"block-z", "Block z", .axis = "block.z", 1, threads});
    /* The largest grid x runs for over a second. */
    plan_graph_edge(
        plan, (EdgePlan){"grid-x", "Grid x", .axis = "grid.x", 1, UINT32_MAX, .depth = DEPTH_FULL});
    plan_graph_edge(plan, (EdgePlan){"grid-y", "Grid y", .axis = "grid.y", 1, UINT32_MAX});
    plan_graph_edge(plan, (EdgePlan){"grid-z", "Grid z", .axis = "grid.z", 1, UINT32_MAX});
    plan_graph_edge(plan, (EdgePlan){"registers", TEXT("Threads at %ld registers", heavy),
                                     TEXT("--regs %ld", heavy), "threads", 1, threads});
    plan_graph_edge(
        plan, (EdgePlan){"shared", "Dynamic shared bytes", .axis = "dynamic-shared", 0, shared});
    plan_graph_edge(plan, (EdgePlan){"opted-in", "Dynamic shared bytes, opted in", "--optin max",
                                     "dynamic-shared", 0, shared});
    plan_graph_edge(plan, (EdgePlan){"params", "Parameter bytes", .axis = "params",
                                     SMALLEST_PARAM_BYTES, 2 * limit[LIMIT_PARAMS]});

    Phrase params =
        phrase("params=16,%ld,%ld", number_min(4 * KIB, limit[LIMIT_PARAMS]), limit[LIMIT_PARAMS]);
    plan_sweep(plan,
               (SweepPlan){"memory", "Memory of a graph by nodes and parameter bytes",
                           "--via graph", "nodes=250,1000", params.text, .measure = "launch-mib"});
    plan_sweep(plan, (SweepPlan){"instantiate", "Time to instantiate by nodes and parameter bytes",
                                 "--via graph", "nodes=16,128",
                                 TEXT("params=16,%ld", number_min(KIB, limit[LIMIT_PARAMS])),
                                 .measure = "instantiate-us"});
    plan_sweep(plan,
               (SweepPlan){"submit", "Host time to submit a graph, by nodes", "--via graph --null",
                           "nodes=128,1024,4096", .measure = "graph-submit-us"});
    plan_sweep(plan,
               (SweepPlan){"round-trip",
                           "Launch and synchronise a graph, by nodes and parameter bytes",
                           "--via graph", "nodes=16,128", params.text, .measure = "round-trip-us"});
}

PROBE(160, "graphs", "the same limits in graphs, and what graphs cost", plan_graphs);
