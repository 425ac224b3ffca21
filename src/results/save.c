#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "launch/flags.h"
#include "results/store.h"

#include <inttypes.h>

/* The distinct cells of a file, which its rows and trials refer to by number. */
typedef struct {
    Cell *cells;
    size_t count;
} Kinds;

static size_t kind_of(Kinds *kinds, Cell cell)
{
    for (size_t i = 0; i < kinds->count; i++)
        if (cell_equal(kinds->cells[i], cell))
            return i;
    *ARRAY_PUSH(kinds->cells, kinds->count) = cell;
    return kinds->count - 1;
}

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

static json_t *entry_to_json(const Label *label, const Launch *launch, json_t *rest)
{
    AUTO_FREE char *flags = flags_text(launch);
    json_t *object = json_pack("{ss ss so ss}", "probe", label->probe, "name", label->name, "title",
                               json_text(label->title), "launch", flags);
    json_object_update(object, rest);
    json_decref(rest);
    return object;
}

static json_t *budget_to_json(Budget budget)
{
    return json_pack("{sI sb}", "launch_ms", (json_int_t)budget.launch_ms, "takes_memory",
                     budget.takes_memory);
}

static char *row_text(const Cells *cells, size_t start, size_t width, Kinds *kinds)
{
    Bytes text;
    FILE *out = text_stream(&text);
    size_t at = start;
    for (const Run *run = cells_find(cells, start); at < start + width; run++) {
        size_t end = run->end < start + width ? run->end : start + width;
        fprintf(out, " %zu*%zu", end - at, kind_of(kinds, run->cell));
        at = end;
    }
    fclose(out);
    return text.data;
}

static json_t *rows_to_json(const Sweep *sweep, Kinds *kinds)
{
    json_t *rows = json_array();
    size_t width = sweep_extent(sweep, 0);
    char *pending = row_text(&sweep->cells, 0, width, kinds);
    size_t repeat = 1;
    for (size_t start = width; pending; start += width) {
        char *row = start < sweep_size(sweep) ? row_text(&sweep->cells, start, width, kinds) : NULL;
        if (row && text_equal(row, pending)) {
            repeat++;
        } else {
            json_array_append_new(rows, json_sprintf("%zu:%s", repeat, pending));
            repeat = 1;
        }
        free(pending);
        pending = row;
    }
    return rows;
}

static json_t *sweep_to_json(const Sweep *sweep, Kinds *kinds)
{
    json_t *ranges = json_array();
    for (size_t axis = 0; axis < sweep->range_count; axis++)
        json_array_append_new(ranges, json_string(sweep->ranges[axis].text));
    return entry_to_json(&sweep->label, &sweep->base,
                         json_pack("{so so so}", "axes", ranges, "budget",
                                   budget_to_json(sweep->budget), "rows",
                                   rows_to_json(sweep, kinds)));
}

static json_t *edge_to_json(const Edge *edge, Kinds *kinds)
{
    Bytes trials;
    FILE *out = text_stream(&trials);
    for (size_t i = 0; i < edge->trial_count; i++)
        fprintf(out, "%s%" PRId64 "=%zu", i ? " " : "", edge->trials[i].value,
                kind_of(kinds, edge->trials[i].cell));
    fclose(out);

    json_t *rest = json_pack(
        "{ss ss? sI sI sI sb so ss? so ss so ss}", "axis", edge->axis->name, "follower",
        edge->follower ? edge->follower->name : NULL, "low", (json_int_t)edge->low, "high",
        (json_int_t)edge->high, "step", (json_int_t)edge->step, "ignores_memory",
        edge->ignores_memory, "budget", budget_to_json(edge->budget), "ask",
        edge->ask == FACT_NONE ? NULL : fact_names[edge->ask], "reported",
        json_number_or_null(edge->reported), "state", edge_state_names[edge_finding(edge).state],
        "last", json_number_or_null(edge_last(edge)), "trials", trials.data);
    free(trials.data);
    return entry_to_json(&edge->label, &edge->base, rest);
}

static json_t *observation_to_json(const Observation *observation)
{
    const Detail *detail = &observation->detail;
    json_t *facts = json_object();
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (detail->facts[fact] != UNKNOWN)
            json_object_set_new(facts, fact_names[fact], json_integer(detail->facts[fact]));
    const char *api = observation->api == API_DEFAULT ? NULL : api_names[observation->api];
    return entry_to_json(&observation->label, &observation->launch,
                         json_pack("{ss? so so so}", "api", api, "cell", cell_to_json(detail->cell),
                                   "facts", facts, "log", json_text(detail->log)));
}

static json_t *add_list(json_t *root, const char *key)
{
    json_t *list = json_array();
    json_object_set_new(root, key, list);
    return list;
}

static void add_findings(json_t *root, const Results *results)
{
    Kinds kinds = {0};
    json_t *kind_list = add_list(root, "kinds");
    json_t *list = add_list(root, "sweeps");
    for (size_t i = 0; i < results->sweep_count; i++)
        json_array_append_new(list, sweep_to_json(&results->sweeps[i], &kinds));
    list = add_list(root, "edges");
    for (size_t i = 0; i < results->edge_count; i++)
        json_array_append_new(list, edge_to_json(&results->edges[i], &kinds));
    list = add_list(root, "observations");
    for (size_t i = 0; i < results->observation_count; i++)
        json_array_append_new(list, observation_to_json(&results->observations[i]));
    for (size_t i = 0; i < kinds.count; i++)
        json_array_append_new(kind_list, cell_to_json(kinds.cells[i]));
    free(kinds.cells);
}

json_t *results_to_json(const Results *results)
{
    json_t *root =
        json_pack("{si sb}", "format_version", FORMAT_VERSION, "complete", results->complete);
    json_t *setup = setup_to_json(&results->setup);
    json_object_update(root, setup);
    json_decref(setup);
    add_findings(root, results);

    json_t *list = add_list(root, "omissions");
    for (size_t i = 0; i < results->omission_count; i++) {
        const Label *omission = &results->omissions[i];
        json_array_append_new(list, json_pack("{ss ss ss}", "probe", omission->probe, "name",
                                              omission->name, "title", omission->title));
    }
    list = add_list(root, "notes");
    for (size_t i = 0; i < results->note_count; i++)
        json_array_append_new(list, json_text(results->notes[i]));
    return root;
}

bool results_save(const Results *results, const char *path, Error *error)
{
    Bytes text;
    FILE *out = text_stream(&text);
    json_print_new(results_to_json(results), out);
    fclose(out);
    bool saved = file_replace(path, text, FILE_DURABLE, error);
    free(text.data);
    return saved;
}
