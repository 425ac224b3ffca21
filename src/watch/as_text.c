#include "watch/wording.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/table.h"
#include "explain/wording.h"
#include "launch/codes.h"
#include "launch/flags.h"

#include <string.h>

enum {
    SHOWN_CALLERS = 10,
    SHOWN_NAME_BYTES = 160,
    SHOWN_INCIDENTS = 20
};

static char *kernel_name(const Event *event)
{
    if (*event->kernel)
        return symbols_demangle(event->kernel);
    bool of_graph = event->act == ACT_INSTANTIATE || event->act == ACT_GRAPH_LAUNCH;
    return text_copy(of_graph && event->asked.block.x == UNKNOWN ? "a graph" : "an unknown kernel");
}

static Phrase shortened(const char *name)
{
    return phrase("%.*s%s", SHOWN_NAME_BYTES, name, strlen(name) > SHOWN_NAME_BYTES ? "..." : "");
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
    if (event->act == ACT_OPTIN)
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
    if (*device->name)
        text = phrase("%s, on device %ld (%s)", text.text, device->index, device->name);
    return text;
}

static void write_callers(FILE *out, const Callers *callers)
{
    for (size_t i = 0; i < callers->count && i < SHOWN_CALLERS; i++) {
        const Caller *caller = &callers->list[i];
        AUTO_FREE char *place = *caller->source
                                    ? text_format("at %s", caller->source)
                                    : text_format("in %s+0x%lx", basename(caller->frame->module),
                                                  caller->frame->offset);
        AUTO_FREE char *line =
            text_format("%s %s", *caller->function ? shortened(caller->function).text : "?", place);
        write_fact(out, i ? "" : "from", line);
    }
}

static void write_sticky(FILE *out, const Event *event)
{
    fputs("\nThis is a sticky error: a kernel faulted while it ran, and every later call of the\n"
          "process fails with it. Those calls are counted here.\n",
          out);
    if (event->blocking && event->act == ACT_LAUNCH)
        fputs("With CUDA_LAUNCH_BLOCKING=1 a launch waits for its kernel, so the fault is this\n"
              "kernel's, unless an earlier graph or copy had it. Its shape is not the cause.\n",
              out);
    else
        fputs("It comes from EARLIER work, not from this call. To find that kernel, run with\n"
              "CUDA_LAUNCH_BLOCKING=1 or under compute-sanitizer.\n",
              out);
}

static void write_diagnosis(FILE *out, const Incident *incident)
{
    const Event *event = incident->event;
    if (asked_is_truncated(event->act, &event->asked))
        fprintf(out,
                "\nThe runtime silently cuts the dynamic shared size to 32 bits: %ld became %ld.\n",
                event->asked.shared_bytes, launch_truncate_shared(event->asked.shared_bytes));
    if (incident->kind == INCIDENT_STICKY)
        write_sticky(out, event);
    if (incident->cause == CAUSE_UNEXPLAINED)
        fputs("\nCause: unexplained. No rule gives this error for these facts.\n", out);
    if (!incident_is_explained(incident))
        return;
    AUTO_FREE char *flags = flags_text(&incident->explanation.launch);
    fprintf(out, "\nCause: %s\nAs flags: %s\n", cause_names[incident->cause], flags);
    explanation_write_reasons(out, &incident->explanation);
}

void watch_write_incident(FILE *out, const Incident *incident, size_t number,
                          const Callers *callers)
{
    static const char *const headings[INCIDENT_KIND_COUNT] = {"FAILED", "STICKY ERROR at",
                                                              "WARNING for"};
    const Event *event = incident->event;
    AUTO_FREE char *kernel = kernel_name(event);
    fprintf(out, "\nshmoo: #%zu %s %s\n", number, headings[incident->kind], kernel);
    Phrase result = event->error ? code_text(event->error, event->setup.api) : phrase("success");
    write_fact(out, "call", phrase("%s returned %s", event->call, result.text).text);
    write_fact(out, "asked for", asked_text(event).text);
    write_resources(out, &event->resources);
    write_fact(out, "driver log", event->driver_log);
    write_fact(out, "in", where_text(event).text);
    write_callers(out, callers);
    write_diagnosis(out, incident);
    fputc('\n', out);
}

static void write_counts(FILE *out, const Journal *journal)
{
    Table table = {.alignment = "rrll"};
    for (size_t i = 0; i < journal->count && i < SHOWN_INCIDENTS; i++) {
        const Incident *incident = &journal->incidents[i];
        AUTO_FREE char *kernel = kernel_name(incident->event);
        TABLE_ROW(
            &table, phrase("#%zu", i + 1).text, phrase("%ld x", journal_count(journal, i + 1)).text,
            incident->cause ? cause_names[incident->cause] : incident_kind_names[incident->kind],
            incident->kind == INCIDENT_STICKY ? "" : shortened(kernel).text);
    }
    table_print(&table, out, "  ");
    table_release(&table);
    if (journal->count > SHOWN_INCIDENTS)
        fprintf(out, "  and %zu more, above\n", journal->count - SHOWN_INCIDENTS);
    if (journal->ledger->unlisted)
        fprintf(out, "  %lld more were only counted, past the limit of %d different ones\n",
                journal->ledger->unlisted, LEDGER_EVENT_LIMIT);
}

static Phrase processes_text(long long count)
{
    return phrase("%lld process%s", count, count == 1 ? "" : "es");
}

void watch_write_summary(FILE *out, const Journal *journal)
{
    const Ledger *ledger = journal->ledger;
    AUTO_FREE char *trouble = escape_copy(ledger->trouble);
    if (ledger->troubles)
        fprintf(out, "shmoo: could not watch %s: %s\n", processes_text(ledger->troubles).text,
                trouble);
    if (ledger->troubles >= ledger->loads && ledger->troubles && !ledger->launches)
        return;
    if (!ledger->loads) {
        fputs(
            "shmoo: the watch library was never loaded, so nothing was seen. The program did not "
            "start\n"
            "  CUDA, or did so in the background, with its environment cleared, in a container or\n"
            "  on another host.\n",
            out);
        return;
    }
    fprintf(out, "shmoo: %s in %s, %lld failed", text_launches((size_t)ledger->launches).text,
            processes_text(ledger->loads).text, ledger->failed_launches);
    if (ledger->failed_other_calls)
        fprintf(out, "; %lld opt-in or graph call%s failed", ledger->failed_other_calls,
                text_plural((size_t)ledger->failed_other_calls));
    if (ledger->truncations)
        fprintf(out, "; %lld truncated", ledger->truncations);
    fputc('\n', out);
    write_counts(out, journal);
}
