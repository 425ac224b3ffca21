#include "watch/wording.h"

#include "base/escape.h"
#include "inspect/libraries.h"
#include "inspect/symbols.h"
#include "results/store.h"
#include "watch/site.h"

#include <time.h>

enum {
    SHOWN_CALLERS = 10,
    SHOWN_REPORTS = 20,
    SHOWN_RANKS = 8,
    NAME_WIDTH = 50
};

static char *kernel_text(const Event *event)
{
    if (*event->kernel)
        return symbols_fit(event->kernel, NAME_WIDTH);
    if (event->action == ACTION_LOAD)
        return text_copy("a module");
    bool of_graph = event->action == ACTION_INSTANTIATE || event->action == ACTION_GRAPH_LAUNCH;
    return text_copy(of_graph && event->asked.block.x == UNKNOWN ? "a graph" : "an unknown kernel");
}

static void write_fact(FILE *out, const char *label, const char *text)
{
    AUTO_FREE char *safe = escape_copy(text);
    if (*text)
        fprintf(out, "  %-10s %s\n", label, safe);
}

static void add_figure(Phrase *list, int64_t value, const char *unit)
{
    if (value != UNKNOWN)
        *list = phrase("%s%s%ld %s", list->text, *list->text ? ", " : "", value, unit);
}

static Phrase asked_text(const Event *event)
{
    const Asked *asked = &event->asked;
    if (event->action == ACTION_OPTIN)
        return phrase("an opt-in to %ld bytes of dynamic shared memory", asked->shared_bytes);
    if (asked->block.x == UNKNOWN)
        return (Phrase){""};
    Phrase text = phrase("grid %s, block %s%s%s, %ld dynamic shared bytes",
                         shape_text(asked->grid).text, shape_text(asked->block).text,
                         asked->cluster.x == UNKNOWN
                             ? ""
                             : phrase(", cluster %s", shape_text(asked->cluster).text).text,
                         asked->cooperative ? ", cooperative" : "", asked->shared_bytes);
    add_figure(&text, asked->buffer_bytes, "bytes in the parameter buffer");
    return text;
}

static void write_resources(FILE *out, const Resources *resources)
{
    Phrase needs = {""};
    add_figure(&needs, resources->regs, "registers");
    add_figure(&needs, resources->static_shared_bytes, "static shared bytes");
    add_figure(&needs, resources->local_bytes, "local bytes");
    add_figure(&needs, resources->param_bytes, "parameter bytes");
    write_fact(out, "has", needs.text);
    Phrase most = {""};
    add_figure(&most, resources->max_threads, "threads");
    add_figure(&most, resources->max_dynamic_shared_bytes, "dynamic shared bytes");
    write_fact(out, "allows", most.text);
    if (resources->cluster.x > 0)
        write_fact(out, "declares",
                   phrase("clusters of %s", shape_text(resources->cluster).text).text);
}

static Phrase where_text(const Event *event)
{
    const Device *device = &event->setup.device;
    Phrase text = phrase("%s, process %ld", event->program, event->process);
    if (event->rank != UNKNOWN)
        text = phrase("%s, rank %ld", text.text, event->rank);
    if (*device->name)
        text = phrase("%s, on device %ld (%s)", text.text, device->index, device->name);
    return text;
}

static void write_native_frames(FILE *out, const Event *event, AddressCache *cache)
{
    if (event->python.state == PYTHON_READABLE)
        write_fact(out, "Python", "this thread has no Python frames, as in a backward pass");
    if (event->python.state == PYTHON_UNKNOWN)
        write_fact(out, "Python", "shmoo cannot read the frames of this version or build");
    AUTO_FREE Callers callers = callers_find(cache, event);
    for (size_t i = 0; i < callers.count && i < SHOWN_CALLERS; i++) {
        const Caller *caller = &callers.list[i];
        AUTO_FREE char *line = symbols_brief(*caller->function ? caller->function : "?");
        if (*caller->source)
            text_append(&line, " at %s", caller->source);
        else
            text_append(&line, " in %s+0x%lx", basename(caller->frame->module),
                        caller->frame->offset);
        write_fact(out, i ? "" : "from", line);
    }
}

/* How many frames from this one on are not the user's. */
static size_t count_installed(const PythonFrame *frame, const PythonFrame *end, Phrase *packages)
{
    size_t count = 0;
    SCOPED(TextList, text_list) names = {0};
    for (; frame + count < end && !site_is_users(frame + count); count++)
        text_list_add_once(&names, site_package(frame + count).text);
    AUTO_FREE char *joined = text_list_join(&names, 2);
    *packages = phrase("%zu frame%s in %s", count, text_plural(count), count ? joined : "");
    return count;
}

/* The user's line comes first. Installed packages are folded, unless there is nothing else. */
static void write_python_frames(FILE *out, const Event *event)
{
    const PythonFrame *site = site_of(event);
    const PythonFrame *end = event->python.list + event->python.count;
    Phrase packages;
    const PythonFrame *at = site;
    for (int shown = 0; at < end && shown < SHOWN_CALLERS; shown++) {
        size_t folded = site_is_users(site) ? count_installed(at, end, &packages) : 0;
        AUTO_FREE char *line = folded ? text_format("(%s)", packages.text) : site_text(at);
        write_fact(out, shown ? "" : "at", line);
        at += folded ? folded : 1;
    }
    if (site == event->python.list)
        return;
    count_installed(event->python.list, end, &packages);
    AUTO_FREE char *line = site_text(site - 1);
    text_append(&line, " (%s)", packages.text);
    write_fact(out, "calling", line);
}

static void write_module(FILE *out, const LoadedCode *code)
{
    AUTO_FREE char *line = text_copy(*code->path ? library_short_path(code->path) : "in memory");
    AUTO_FREE char *targets = targets_text(&code->targets);
    text_append(&line, ", with %s", targets);
    write_fact(out, "module", *targets ? line : code->path);
}

static void write_sticky(FILE *out, const Event *event)
{
    fputs("\nThis is a sticky error: a kernel faulted while it ran, and every later call of the\n"
          "process fails with it. Those calls are counted here.\n",
          out);
    if (event->blocking && event->action == ACTION_LAUNCH)
        fputs("With CUDA_LAUNCH_BLOCKING=1 a launch waits for its kernel, so the fault is this\n"
              "kernel's, unless an earlier graph or copy had it. Its shape is not the cause.\n",
              out);
    else
        fputs("It comes from EARLIER work, not from this call. To find that kernel, run with\n"
              "CUDA_LAUNCH_BLOCKING=1 or under compute-sanitizer.\n",
              out);
}

static void write_advice(FILE *out, const char *heading, const char *text)
{
    AUTO_FREE char *safe = escape_copy_lines(text);
    AUTO_FREE char *safe_heading = escape_copy(heading);
    fprintf(out, "\n%s:\n", safe_heading);
    /* Lines after the first are code, which must not be broken. */
    char *rest = safe;
    text_write_wrapped(out, "  ", strsep(&rest, "\n"));
    while (rest)
        fprintf(out, "    %s\n", strsep(&rest, "\n"));
}

static void write_cause(FILE *out, const Incident *incident)
{
    SCOPED(Advice, advice) advice = advice_for(incident);
    fprintf(out, "\nCause: %s\n", cause_names[incident->cause]);
    if (advice.load.reason) {
        text_write_wrapped(out, "  ", advice.load.reason);
    } else {
        AUTO_FREE char *flags = flags_text(&incident->explanation.launch);
        Explanation shown = incident->explanation;
        /* Fixes and warnings are for the kernel's author, not for a library's user. */
        if (*advice.library.text)
            shown.fix_count = shown.warnings.count = 0;
        fprintf(out, "As flags: %s\n", flags);
        explanation_write_reasons(out, &shown);
    }
    if (advice.text)
        write_advice(out,
                     *advice.library.text
                         ? phrase("The kernel is %s's. What you can do", advice.library.text).text
                         : "What to do",
                     advice.text);
    if (*advice.library.text && !advice.load.reason)
        fputs("  If the kernel is yours, 'shmoo explain' with the flags above gives its fixes.\n",
              out);
    else if (*advice.library.text)
        fprintf(out, "  %s\n", advice.load.fix.text);
}

static void write_diagnosis(FILE *out, const Incident *incident)
{
    const Event *event = incident->event;
    if (asked_is_truncated(event->action, &event->asked))
        fprintf(out,
                "\nThe runtime silently cuts the dynamic shared size to 32 bits: %ld became %ld.\n",
                event->asked.shared_bytes, launch_truncate_shared(event->asked.shared_bytes));
    if (incident->kind == INCIDENT_STICKY)
        write_sticky(out, event);
    if (incident->cause == CAUSE_UNEXPLAINED)
        fputs("\nCause: unexplained. No rule gives this error for these facts.\n", out);
    else if (incident->cause)
        write_cause(out, incident);
}

void watch_write_incident(FILE *out, const Incident *incident, AddressCache *cache)
{
    static const char *const headings[INCIDENT_KIND_COUNT] = {[INCIDENT_FAILURE] = "FAILED",
                                                              [INCIDENT_STICKY] = "STICKY ERROR at",
                                                              [INCIDENT_TRUNCATION] =
                                                                  "WARNING for"};
    const Event *event = incident->event;
    AUTO_FREE char *kernel = kernel_text(event);
    fprintf(out, "\nshmoo: #%zu %s %s\n", incident->report, headings[incident->kind], kernel);
    if (event->python.count)
        write_python_frames(out, event);
    Phrase result = event->error ? code_text(event->error, event->setup.api) : phrase("success");
    write_fact(out, "call", phrase("%s returned %s", event->call, result.text).text);
    write_fact(out, "asked for", asked_text(event).text);
    write_resources(out, &event->resources);
    if (incident->cause == CAUSE_NO_KERNEL_IMAGE)
        write_module(out, &event->code);
    else
        write_fact(out, "driver log", event->driver_log);
    write_fact(out, "in", where_text(event).text);
    if (!event->python.count)
        write_native_frames(out, event, cache);
    write_diagnosis(out, incident);
    fputc('\n', out);
}

static void add_range(TextList *parts, const char *name, Phrase least, Phrase most)
{
    if (!text_equal(least.text, most.text))
        TEXT_LIST_ADD(parts, text_format("%s %s to %s", name, least.text, most.text));
}

static char *ranks_text(const Totals *totals)
{
    SCOPED(TextList, text_list) ranks = {0};
    FOR_EACH (rank, totals->ranks, totals->rank_count)
        TEXT_LIST_ADD(&ranks, text_format("%ld", *rank));
    AUTO_FREE char *joined = text_list_join(&ranks, SHOWN_RANKS);
    return text_format("rank%s %s", text_plural(totals->rank_count), joined);
}

/* The call site, what varied, and on which ranks. */
static void write_report_details(FILE *out, const Event *event, const Totals *totals)
{
    const Asked *least = &totals->least;
    const Asked *most = &totals->most;
    SCOPED(TextList, text_list) parts = {0};
    if (site_of(event))
        TEXT_LIST_ADD(&parts, site_text(site_of(event)));
    if (site_caller_of(event)) {
        AUTO_FREE char *caller = site_text(site_caller_of(event));
        text_append(parts.list, ", from %s", caller);
    }
    add_range(&parts, "grid", shape_text(least->grid), shape_text(most->grid));
    add_range(&parts, "block", shape_text(least->block), shape_text(most->block));
    if (shape_is_given(least->cluster))
        add_range(&parts, "cluster", shape_text(least->cluster), shape_text(most->cluster));
    add_range(&parts, "dynamic shared bytes", phrase("%ld", least->shared_bytes),
              phrase("%ld", most->shared_bytes));
    if (totals->rank_count)
        TEXT_LIST_ADD(&parts, ranks_text(totals));
    for (size_t i = 0; i < parts.count; i++)
        fprintf(out, "%s%s%s", i ? "; " : "      ", parts.list[i], i + 1 < parts.count ? "" : "\n");
}

static void write_counts(FILE *out, const IncidentList *list)
{
    FOR_EACH (incident, list->all, list->count) {
        if (!incident->opens_report || incident->report > SHOWN_REPORTS)
            continue;
        AUTO_FREE char *kernel = kernel_text(incident->event);
        Totals totals = incident_list_total(list, incident, true);
        fprintf(out, "  #%zu  %ld x  %s", incident->report, totals.count,
                incident->cause ? cause_names[incident->cause]
                                : incident_kind_names[incident->kind]);
        if (incident->kind != INCIDENT_STICKY)
            fprintf(out, "  %s", kernel);
        fputc('\n', out);
        write_report_details(out, incident->event, &totals);
        free(totals.ranks);
    }
    if (list->report_count > SHOWN_REPORTS)
        fprintf(out, "  and %zu more, above\n", list->report_count - SHOWN_REPORTS);
    if (list->shared->unlisted)
        fprintf(out, "  %lld more were only counted, past the limit of %d different ones\n",
                list->shared->unlisted, SHARED_LOG_EVENT_LIMIT);
}

static Phrase processes_text(long long count)
{
    return phrase("%lld process%s", count, count == 1 ? "" : "es");
}

void watch_write_summary(FILE *out, const IncidentList *list)
{
    const SharedLog *shared = list->shared;
    AUTO_FREE char *unwatched_reason = escape_copy(shared->unwatched_reason);
    if (shared->unwatched_count)
        fprintf(out, "shmoo: could not watch %s: %s\n",
                processes_text(shared->unwatched_count).text, unwatched_reason);
    if (shared->unwatched_count >= shared->loads && shared->unwatched_count && !shared->launches)
        return;
    if (!shared->loads) {
        fputs(
            "shmoo: the watch library was never loaded, so nothing was seen. The program did not "
            "start\n"
            "  CUDA, or did so in the background, with its environment cleared, in a container or\n"
            "  on another host.\n",
            out);
        return;
    }
    fprintf(out, "shmoo: %s in %s, %lld failed", text_launches((size_t)shared->launches).text,
            processes_text(shared->loads).text, shared->failed_launches);
    if (shared->failed_other_calls)
        fprintf(out, "; %lld opt-in, graph or load call%s failed", shared->failed_other_calls,
                text_plural((size_t)shared->failed_other_calls));
    if (shared->truncations)
        fprintf(out, "; %lld truncated", shared->truncations);
    fputc('\n', out);
    write_counts(out, list);
}

const char *const action_names[ACTION_COUNT] = {[ACTION_LAUNCH] = "launch",
                                                [ACTION_NODE] = "graph-node",
                                                [ACTION_INSTANTIATE] = "graph-instantiation",
                                                [ACTION_GRAPH_LAUNCH] = "graph-launch",
                                                [ACTION_OPTIN] = "optin",
                                                [ACTION_LOAD] = "load"};

static json_t *asked_to_json(Action action, const Asked *asked)
{
    bool has_size = action == ACTION_OPTIN || asked->block.x != UNKNOWN;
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

static json_t *callers_to_json(AddressCache *cache, const Event *event)
{
    json_t *list = json_array();
    AUTO_FREE Callers callers = callers_find(cache, event);
    FOR_EACH (caller, callers.list, callers.count)
        JSON_APPEND(list, "{so so so sI}", "function", json_text_or_null(caller->function),
                    "source", json_text_or_null(caller->source), "module",
                    json_text(caller->frame->module), "offset", (json_int_t)caller->frame->offset);
    return list;
}

static json_t *python_to_json(const PythonFrames *frames)
{
    json_t *list = frames->state == PYTHON_READABLE ? json_array() : json_null();
    FOR_EACH (frame, frames->list, frames->count)
        JSON_APPEND(list, "{so sI so so}", "file", json_text(frame->file), "line",
                    (json_int_t)frame->line, "function", json_text(frame->function), "package",
                    json_text_or_null(site_package(frame).text));
    return list;
}

static json_t *time_to_json(int64_t time_ms)
{
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%FT%T", gmtime_r(&(time_t){time_ms / 1000}, &parts));
    return json_sprintf("%s.%03ldZ", text, time_ms % 1000);
}

static json_t *module_to_json(const LoadedCode *code)
{
    AUTO_FREE char *targets = targets_text(&code->targets);
    return json_pack(
        "{so so so}", "file", json_text_or_null(code->path), "targets", json_text_or_null(targets),
        "ptx_isa",
        json_text_or_null(code->ptx_isa ? value_text(code->ptx_isa, UNIT_VERSION).text : ""));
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

json_t *watch_incident_to_json(const Incident *incident, AddressCache *cache)
{
    const Event *event = incident->event;
    AUTO_FREE char *kernel = symbols_demangle(event->kernel);
    SCOPED(Advice, advice) advice = advice_for(incident);
    const JsonField fields[] = {
        {"type", json_string(incident_kind_names[incident->kind])},
        {"number", json_integer((json_int_t)incident->number)},
        {"cause", json_text_or_null(cause_names[incident->cause])},
        {"kernel", json_text_or_null(kernel)},
        {"mangled", json_text_or_null(event->kernel)},
        {"action", json_string(action_names[event->action])},
        {"call", json_text(event->call)},
        {"error", json_integer(event->error)},
        {"error_name", json_text_or_null(code_name(event->error, event->setup.api).text)},
        {"asked", asked_to_json(event->action, &event->asked)},
        {"resources", resources_to_json(&event->resources)},
        {"driver_log", json_text_or_null(event->driver_log)},
        {"diagnosis", diagnosis_to_json(incident)},
        {"program", json_text(event->program)},
        {"process", json_integer(event->process)},
        {"frames", callers_to_json(cache, event)},
        {"launch_blocking", json_boolean(event->blocking)},
        {"setup", setup_to_json(&event->setup)},
        {"report", json_integer((json_int_t)incident->report)},
        {"time", time_to_json(event->time_ms)},
        {"rank", json_number_or_null(event->rank)},
        {"python_frames", python_to_json(&event->python)},
        {"module", module_to_json(&event->code)},
        {"library", json_text_or_null(advice.library.text)},
        {"advice", json_text_or_null(advice.text ? advice.text : "")},
    };
    json_t *json = json_of_fields(fields, COUNT_OF(fields));
    /* Nothing says how the program's kernels were compiled. */
    json_object_del(json_object_get(json, "setup"), "route");
    return json;
}

static json_t *count_to_json(const IncidentList *list, const Incident *incident)
{
    Totals totals = incident_list_total(list, incident, false);
    json_t *ranks = json_array();
    FOR_EACH (rank, totals.ranks, totals.rank_count)
        json_array_append_new(ranks, json_integer(*rank));
    free(totals.ranks);
    return json_pack("{sI sI so}", "number", (json_int_t)incident->number, "count",
                     (json_int_t)totals.count, "ranks", ranks);
}

json_t *watch_summary_to_json(const IncidentList *list)
{
    const SharedLog *shared = list->shared;
    json_t *counts = json_array();
    FOR_EACH (incident, list->all, list->count)
        json_array_append_new(counts, count_to_json(list, incident));
    return json_pack(
        "{ss sb sI sI so sI sI sI sI sI so}", "type", "summary", "loaded", shared->loads > 0,
        "processes", (json_int_t)shared->loads, "unwatched_processes",
        (json_int_t)shared->unwatched_count, "trouble", json_text_or_null(shared->unwatched_reason),
        "launches", (json_int_t)shared->launches, "failed_launches",
        (json_int_t)shared->failed_launches, "failed_other_calls",
        (json_int_t)shared->failed_other_calls, "truncations", (json_int_t)shared->truncations,
        "unlisted", (json_int_t)shared->unlisted, "counts", counts);
}
