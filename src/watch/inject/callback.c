#include "watch/inject/callback.h"

#include "launch/codes.h"
#include "watch/inject/facts.h"
#include "watch/inject/guard.h"
#include "watch/inject/handles.h"

#include <errno.h>

/* A runtime call holds a driver call, unless the runtime rejects it first. Both are one launch. */
static _Thread_local struct {
    bool in_runtime;
    bool is_asking; /* the calls and the log are the watcher's own */
    bool has_inner;
    Attempt inner;
    size_t lookups;
    void *looked_up;
    /* What the runtime could not load. It says so only when the kernel is used. */
    const LoadedCode *refused_code;
    const char *refused_name;
    char driver_log[sizeof((Event *)0)->driver_log];
} thread;

static atomic_bool faulted;

void callback_on_log(void *unused, int level, char *message, size_t length)
{
    (void)unused, (void)level;
    if (!thread.is_asking && !*thread.driver_log && !text_starts_with(message, "Returning "))
        snprintf(thread.driver_log, sizeof thread.driver_log, "%.*s", (int)length, message);
}

static void give_up(SharedLog *shared)
{
    if (!atomic_exchange(&faulted, true))
        shared_log_note_unwatched(shared,
                                  "the watcher met a bad address, and then only counted calls");
}

typedef struct {
    const WatchedCall *call;
    const void *arguments;
    Attempt *attempt;
    bool of_interest;
} ArgumentRead;

static void read_now(void *context)
{
    ArgumentRead *reading = context;
    reading->of_interest = reading->call->read(reading->arguments, reading->attempt);
}

/* Arguments that CUDA accepted are sound. It may have refused others before following them. */
static bool read_arguments(FinishedCall *finished)
{
    ArgumentRead reading = {finished->call, finished->data->functionParams, &finished->attempt,
                            true};
    if (!finished->error)
        read_now(&reading);
    else if (!guard_run(read_now, &reading))
        give_up(finished->shared);
    return reading.of_interest;
}

static void enter(bool (*write_facts)(FinishedCall *finished), FinishedCall *finished)
{
    finished->loaded = thread.lookups == 1 ? thread.looked_up : NULL;
    thread.is_asking = true;
    if (!faulted && !write_facts(finished))
        give_up(finished->shared);
    thread.is_asking = false;
}

static void on_exit_from_load(FinishedCall *finished)
{
    const Loading *loading = &finished->attempt.loading;
    finished->attempt = attempt_blank();
    finished->call->read(finished->data->functionParams, &finished->attempt);
    if (!finished->error) {
        handles_follow_load(loading, finished->data->context);
        thread.looked_up = loading->name ? *loading->made : thread.looked_up;
        thread.lookups += loading->name != NULL;
    }
    /* The image is safe to read only after this error, which shows that CUDA has read it. */
    if (!code_is_missing_image(finished->error))
        return;
    const LoadedCode *code = handles_code_of(loading);
    if (code && code->loaded_by_runtime) {
        thread.refused_code = code;
        thread.refused_name = loading->name;
    } else if (!thread.in_runtime) {
        shared_log_count(finished->shared, ACTION_LOAD, finished->error, false);
        enter(facts_log_failure, finished);
    }
}

/* The runtime tries to load a kernel once, and gives the same error from then on. */
static void note_refusal(const FinishedCall *finished)
{
    const void *kernel = finished->attempt.host_function;
    if (!thread.refused_code || handles_noted(kernel, NOTE_CODE))
        return;
    handles_note(kernel, NOTE_CODE, thread.refused_code);
    handles_note(kernel, NOTE_NAME, thread.refused_name);
    if (finished->call->action == ACTION_LAUNCH)
        thread.refused_code = NULL;
}

static void on_outer_exit(FinishedCall *finished)
{
    Action action = finished->call->action;
    bool truncated = asked_is_truncated(action, &finished->attempt.asked);
    shared_log_count(finished->shared, action, finished->error, truncated);
    if (code_is_missing_image(finished->error))
        note_refusal(finished);
    if (finished->error || truncated)
        enter(facts_log_failure, finished);
    if (finished->error || !finished->shared->records)
        return;
    if (action == ACTION_OPTIN)
        handles_note_optin(finished->attempt.handle, finished->attempt.asked.shared_bytes);
    if (action == ACTION_OPTIN || finished->attempt.asked.block.x != UNKNOWN)
        enter(facts_log_success, finished);
}

static void on_exit_from(FinishedCall *finished)
{
    const WatchedCall *call = finished->call;
    bool is_inner = thread.in_runtime && call->domain == CUPTI_CB_DOMAIN_DRIVER_API;
    thread.in_runtime = is_inner;
    if (!finished->error && !finished->shared->records &&
        (is_inner || !action_is_launch(call->action)))
        return;
    finished->attempt = thread.has_inner ? thread.inner : attempt_blank();
    bool of_interest = call->read ? read_arguments(finished) : thread.has_inner;
    thread.has_inner = is_inner && of_interest;
    if (thread.has_inner)
        thread.inner = finished->attempt;
    if (!is_inner && of_interest)
        on_outer_exit(finished);
}

static void on_entry(const WatchedCall *call)
{
    if (thread.in_runtime)
        return;
    thread.in_runtime = call->domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    thread.has_inner = false;
    thread.lookups = 0;
    /* Refused code with no kernel name belongs only to the call that tried to load it. */
    if (!thread.refused_name)
        thread.refused_code = NULL;
    *thread.driver_log = '\0';
}

void callback_on_call(void *shared, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void *data)
{
    const CUpti_CallbackData *site = data;
    const WatchedCall *call = calls_find(domain, id);
    if (!call || thread.is_asking)
        return;
    if (site->callbackSite == CUPTI_API_ENTER) {
        on_entry(call);
        return;
    }
    int their_errno = errno;
    /* Its attempt is left unset, as most calls never need one. */
    FinishedCall finished;
    finished.shared = shared;
    finished.call = call;
    finished.data = site;
    finished.error = *(const int *)site->functionReturnValue;
    finished.driver_log = thread.driver_log;
    if (call->action == ACTION_LOAD)
        on_exit_from_load(&finished);
    else
        on_exit_from(&finished);
    errno = their_errno;
}
