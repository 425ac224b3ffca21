#include "watch/wording.h"

#include "base/json.h"
#include "base/memory.h"
#include "explain/wording.h"
#include "launch/codes.h"
#include "launch/flags.h"
#include "results/store.h"

static json_t *shape_to_json(Shape shape)
{
    if (shape.x == UNKNOWN)
        return json_null();
    return json_pack("[III]", (json_int_t)shape.x, (json_int_t)shape.y, (json_int_t)shape.z);
}

static json_t *asked_to_json(Act act, const Asked *asked)
{
    bool has_size = act == ACT_OPTIN || asked->block.x != UNKNOWN;
    return json_pack("{so so so so so sb}", "grid", shape_to_json(asked->grid), "block",
                     shape_to_json(asked->block), "cluster", shape_to_json(asked->cluster),
                     "dynamic_shared_bytes",
                     has_size ? json_integer(asked->shared_bytes) : json_null(),
                     "param_buffer_bytes", json_number_or_null(asked->buffer_bytes), "cooperative",
                     asked->cooperative);
}

static json_t *resources_to_json(const Resources *has)
{
    return json_pack("{so so so so so so so sb sb}", "regs", json_number_or_null(has->regs),
                     "static_shared_bytes", json_number_or_null(has->static_shared_bytes),
                     "local_bytes", json_number_or_null(has->local_bytes), "param_bytes",
                     json_number_or_null(has->param_bytes), "max_threads",
                     json_number_or_null(has->max_threads), "max_dynamic_shared_bytes",
                     json_number_or_null(has->max_dynamic_shared_bytes), "cluster",
                     has->cluster.x > 0 ? shape_to_json(has->cluster) : json_null(), "nonportable",
                     has->nonportable, "explicit_cluster", has->explicit_cluster);
}

static json_t *callers_to_json(const Callers *callers)
{
    json_t *list = json_array();
    FOR_EACH (caller, callers->list, callers->count)
        json_array_append_new(list, json_pack("{so so so sI}", "function",
                                              json_text_or_null(caller->function), "source",
                                              json_text_or_null(caller->source), "module",
                                              json_text(caller->frame->module), "offset",
                                              (json_int_t)caller->frame->offset));
    return list;
}

static json_t *diagnosis_to_json(const Incident *incident)
{
    if (!incident_is_explained(incident))
        return json_null();
    AUTO_FREE char *flags = flags_text(&incident->explanation.launch);
    json_t *json = json_pack("{ss}", "launch", flags);
    json_object_update_new(json, explanation_reasons_to_json(&incident->explanation));
    return json;
}

json_t *watch_incident_to_json(const Incident *incident, size_t number, const Callers *callers)
{
    const Event *event = incident->event;
    AUTO_FREE char *kernel = symbols_demangle(event->kernel);
    json_t *json = json_pack(
        "{ss sI so so so ss so si so}", "type", incident_kind_names[incident->kind], "number",
        (json_int_t)number, "cause", json_text_or_null(cause_names[incident->cause]), "kernel",
        json_text_or_null(kernel), "mangled", json_text_or_null(event->kernel), "action",
        act_names[event->act], "call", json_text(event->call), "error", event->error, "error_name",
        json_text_or_null(code_name(event->error, event->setup.api).text));
    json_object_update_new(
        json,
        json_pack("{so so so so so sI so sb so}", "asked", asked_to_json(event->act, &event->asked),
                  "resources", resources_to_json(&event->resources), "driver_log",
                  json_text_or_null(event->driver_log), "diagnosis", diagnosis_to_json(incident),
                  "program", json_text(event->program), "process", (json_int_t)event->process,
                  "frames", callers_to_json(callers), "launch_blocking", event->blocking, "setup",
                  setup_to_json(&event->setup)));
    /* Nothing says how the program's kernels were compiled. */
    json_object_del(json_object_get(json, "setup"), "route");
    return json;
}

json_t *watch_summary_to_json(const Journal *journal)
{
    const Ledger *ledger = journal->ledger;
    json_t *counts = json_array();
    for (size_t number = 1; number <= journal->count; number++)
        json_array_append_new(counts, json_pack("{sI sI}", "number", (json_int_t)number, "count",
                                                (json_int_t)journal_count(journal, number)));
    return json_pack(
        "{ss sb sI sI so sI sI sI sI sI so}", "type", "summary", "loaded", ledger->loads > 0,
        "processes", (json_int_t)ledger->loads, "unwatched_processes", (json_int_t)ledger->troubles,
        "trouble", json_text_or_null(ledger->trouble), "launches", (json_int_t)ledger->launches,
        "failed_launches", (json_int_t)ledger->failed_launches, "failed_other_calls",
        (json_int_t)ledger->failed_other_calls, "truncations", (json_int_t)ledger->truncations,
        "unlisted", (json_int_t)ledger->unlisted, "counts", counts);
}
