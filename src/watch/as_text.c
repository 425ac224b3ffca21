#include "watch/wording.h"

#include "base/escape.h"
#include "base/memory.h"
#include "explain/wording.h"
#include "inspect/libraries.h"
#include "inspect/symbols.h"
#include "launch/codes.h"
#include "launch/flags.h"
#include "watch/advice.h"
#include "watch/site.h"

#include <string.h>

enum {
    SHOWN_CALLERS = 10,
    NAME_WIDTH = 50
};

char *watch_kernel_text(const Event *event)
{
    if (*event->kernel)
        return symbols_fit(event->kernel, NAME_WIDTH);
    if (event->act == ACT_LOAD)
        return text_copy("a module");
    bool of_graph = event->act == ACT_INSTANTIATE || event->act == ACT_GRAPH_LAUNCH;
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
    if (event->rank != UNKNOWN)
        text = phrase("%s, rank %ld", text.text, event->rank);
    if (*device->name)
        text = phrase("%s, on device %ld (%s)", text.text, device->index, device->name);
    return text;
}

static void write_native_frames(FILE *out, const Event *event, AddressBook *book)
{
    if (event->python.state == PYTHON_READABLE)
        write_fact(out, "Python", "this thread has no Python frames, as in a backward pass");
    if (event->python.state == PYTHON_UNKNOWN)
        write_fact(out, "Python", "shmoo cannot read the frames of this version or build");
    Callers callers = callers_find(book, event);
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
    callers_release(&callers);
}

/* How many frames from this one on are not the user's. */
static size_t count_installed(const PythonFrame *frame, const PythonFrame *end, Phrase *packages)
{
    size_t count = 0;
    TextList names = {0};
    for (; frame + count < end && !site_is_users(frame + count); count++)
        text_list_add_once(&names, site_package(frame + count).text);
    AUTO_FREE char *joined = text_list_join(&names, 2);
    *packages = phrase("%zu frame%s in %s", count, text_plural(count), count ? joined : "");
    text_list_release(&names);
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
    if (event->blocking && event->act == ACT_LAUNCH)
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
    Advice advice = advice_for(incident);
    fprintf(out, "\nCause: %s\n", cause_names[incident->cause]);
    if (advice.reason) {
        text_write_wrapped(out, "  ", advice.reason);
    } else {
        AUTO_FREE char *flags = flags_text(&incident->explanation.launch);
        Explanation shown = incident->explanation;
        /* They are for the kernel's author, who gets them from explain. */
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
    if (*advice.library.text && !advice.reason)
        fputs("  If the kernel is yours, 'shmoo explain' with the flags above gives its fixes.\n",
              out);
    else if (*advice.library.text)
        fprintf(out, "  %s\n", advice.build.text);
    advice_release(&advice);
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
    else if (incident->cause)
        write_cause(out, incident);
}

void watch_write_incident(FILE *out, const Incident *incident, AddressBook *book)
{
    static const char *const headings[INCIDENT_KIND_COUNT] = {"FAILED", "STICKY ERROR at",
                                                              "WARNING for"};
    const Event *event = incident->event;
    AUTO_FREE char *kernel = watch_kernel_text(event);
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
        write_native_frames(out, event, book);
    write_diagnosis(out, incident);
    fputc('\n', out);
}
