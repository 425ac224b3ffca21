#include "base/json.h"
#include "base/output.h"
#include "launch/axis.h"
#include "results/rows.h"
#include "results/store.h"
#include "results/sweep.h"

const char *const part_list_names[PART_KIND_COUNT] = {"sweeps", "edges", "observations",
                                                      "omissions"};

static void set_name(json_t *object, const char *key, const char *name)
{
    if (*name)
        json_object_set_new(object, key, json_text(name));
}

json_t *cell_to_json(Cell cell)
{
    json_t *object = json_pack("{ss}", "outcome", outcome_names[cell.outcome]);
    set_name(object, "cause", cause_names[cell.cause]);
    set_name(object, "stage", stage_names[cell.stage]);
    if (cell.error)
        json_object_set_new(object, "error", json_integer(cell.error));
    set_name(object, "remark", remark_names[cell.remark]);
    return object;
}

static json_t *budget_to_json(Budget budget)
{
    return json_pack("{sI sb so*}", "launch_ms", (json_int_t)budget.launch_ms, "takes_memory",
                     budget.takes_memory, "may_thin", budget.may_thin ? json_true() : NULL);
}

static json_t *builds_to_json(const Sweep *sweep)
{
    json_t *builds = json_array();
    FOR_EACH (build, sweep->builds, sweep_build_count(sweep))
        JSON_APPEND(builds, "{so so so}", "regs", json_number_or_null(build->regs), "spill_bytes",
                    json_number_or_null(build->spill_bytes), "local_bytes",
                    json_number_or_null(build->local_bytes));
    return builds;
}

static json_t *sweep_to_json(const Sweep *sweep, Kinds *kinds)
{
    json_t *ranges = json_array();
    for (size_t axis = 0; axis < sweep->range_count; axis++)
        json_array_append_new(ranges, json_string(sweep->ranges[axis].text));
    json_t *builds = sweep->builds ? builds_to_json(sweep) : NULL;
    return json_pack("{so so so so*}", "axes", ranges, "budget", budget_to_json(sweep->budget),
                     "rows", rows_to_json(sweep, kinds), "builds", builds);
}

static json_t *edge_to_json(const Edge *edge, Kinds *kinds)
{
    AUTO_FREE char *trials = text_copy("");
    for (size_t i = 0; i < edge->trial_count; i++)
        text_append(&trials, "%s%ld=%zu", i ? " " : "", edge->trials[i].value,
                    kinds_place(kinds, edge->trials[i].cell));

    return json_pack(
        "{ss ss? sI sI sI sb so ss? so ss so ss}", "axis", edge->axis->name, "follower",
        edge->follower ? edge->follower->name : NULL, "low", (json_int_t)edge->low, "high",
        (json_int_t)edge->high, "step", (json_int_t)edge->step, "ignores_memory",
        edge->ignores_memory, "budget", budget_to_json(edge->budget), "ask",
        edge->ask == FACT_NONE ? NULL : fact_names[edge->ask], "reported",
        json_number_or_null(edge->reported), "state", edge_state_names[edge_finding(edge).state],
        "last", json_number_or_null(edge_last(edge)), "trials", trials);
}

static json_t *observation_to_json(const Observation *observation, Kinds *kinds UNUSED)
{
    const Detail *detail = &observation->detail;
    json_t *facts = json_object();
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (detail->facts[fact] != UNKNOWN)
            json_object_set_new(facts, fact_names[fact], json_integer(detail->facts[fact]));
    const char *api = observation->api == API_DEFAULT ? NULL : api_names[observation->api];
    return json_pack("{ss? so so so}", "api", api, "cell", cell_to_json(detail->cell), "facts",
                     facts, "log", json_text(detail->log));
}

static json_t *add_list(json_t *root, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(root, key, list);
    return list;
}

static json_t *part_to_json(const Part *part, Kinds *kinds)
{
    static json_t *(*const writers[PART_KIND_COUNT])(const Part *, Kinds *) = {
        sweep_to_json, edge_to_json, observation_to_json};
    json_t *object = json_pack("{ss ss so}", "probe", part->label.probe, "name", part->label.name,
                               "title", json_text(part->label.title));
    if (writers[part->kind]) {
        AUTO_FREE char *flags = flags_text(&part->base);
        json_object_set_new(object, "launch", json_string(flags));
        json_object_update_new(object, writers[part->kind](part, kinds));
    }
    if (part->quantity)
        json_object_set_new(object, "series", series_to_json(part));
    json_t *readbacks = part->readback_count ? add_list(object, "readbacks") : NULL;
    FOR_EACH (readback, part->readbacks, part->readback_count)
        JSON_APPEND(readbacks, "{sI sI sI so}", "cell", (json_int_t)readback->cell, "expected",
                    (json_int_t)readback->expected, "got", (json_int_t)readback->got, "detail",
                    json_text(readback->detail));
    return object;
}

json_t *results_to_json(const Results *results)
{
    json_t *root =
        json_pack("{si sb}", "format_version", FORMAT_VERSION, "complete", results->complete);
    json_object_update_new(root, setup_to_json(&results->setup));
    AUTO_FREE Kinds kinds = {0};
    json_t *list = add_list(root, "kinds");
    for (int kind = 0; kind < PART_KIND_COUNT; kind++)
        add_list(root, part_list_names[kind]);
    FOR_EACH (part, results->parts, results->part_count)
        json_array_append_new(json_object_get(root, part_list_names[part->kind]),
                              part_to_json(part, &kinds));
    FOR_EACH (cell, kinds.list, kinds.count)
        json_array_append_new(list, cell_to_json(*cell));
    json_object_set_new(root, "notes", json_of_texts(&results->notes));
    return root;
}

/* An upper bound on the runs that loading will count: it starts a new run in each mixed row. */
static size_t count_runs(const Results *results)
{
    size_t count = 0;
    FOR_EACH_PART (sweep, results, PART_SWEEP)
        count += sweep->cells.run_count +
                 (size_t)number_min((int64_t)sweep->cells.run_count,
                                    (int64_t)(sweep_size(sweep) / sweep_extent(sweep, 0)));
    return count;
}

bool results_save(const Results *results, const char *path, Error *error)
{
    AUTO_FREE Bytes text;
    FILE *out = text_stream(&text);
    json_print_new(results_to_json(results), out);
    fclose(out);
    /* A file that could not be opened again must not replace one that can. */
    bool fits = text.size <= RESULTS_LIMIT_BYTES && count_runs(results) <= RUN_LIMIT;
    return fits ? output_replace(path, text, FILE_DURABLE, error)
                : FAIL_UNAVAILABLE(error,
                                   "%s was not saved: its cells vary too much for a results "
                                   "file. Use --format csv, or a smaller sweep",
                                   path);
}
