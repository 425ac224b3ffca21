/* Follows each watched call from its entry to its exit, and any other through the driver's log. */
#include "base/clock.h"
#include "launch/codes.h"
#include "watch/inject/calls.h"
#include "watch/inject/handles.h"
#include "watch/inject/suspects.h"

#include <errno.h>

#define RETURN_LEAD "Returning "

enum {
    LOG_LEVEL_ERROR = 0,
    REASON_AGE_MS = 200
};

/* A runtime call holds a driver call, unless the runtime rejects it first. Both are one launch. */
static _Thread_local struct {
    bool in_runtime;
    bool in_call;         /* a watched one, which CUPTI will tell of */
    uint64_t waits_since; /* the number of the next launch when a wait began */
    bool is_asking;       /* the calls and the log are the watcher's own */
    bool has_inner;
    Attempt inner;
    size_t lookups;
    void *looked_up;
    /* What the runtime could not load. It says so only when the kernel is used. */
    const LoadedCode *refused_code;
    const char *refused_name;
    char driver_log[sizeof((Event *)0)->driver_log];
    int64_t logged_ms;
} thread;

static atomic_bool faulted;

static void give_up(SharedLog *shared)
{
    if (!atomic_exchange(&faulted, true))
        shared_log_note_unwatched(shared,
                                  "the watcher met a bad address, and then only counted calls");
}

static void read_arguments(void *context)
{
    FinishedCall *finished = context;
    finished->is_of_interest =
        finished->call->read(finished->data->functionParams, &finished->attempt);
}

static void enter(bool (*write_facts)(FinishedCall *finished), FinishedCall *finished)
{
    finished->loaded = thread.lookups == 1 ? thread.looked_up : NULL;
    thread.is_asking = true;
    if (!faulted && !write_facts(finished))
        give_up(finished->shared);
    thread.is_asking = false;
}

static void report_failure(FinishedCall *finished)
{
    shared_log_count(finished->shared, finished->call->action, finished->error, false);
    enter(facts_log_failure, finished);
}

/* What the call itself was to do has no bearing on the fault that it returns. */
static void report_fault_of_other(FinishedCall *finished)
{
    finished->call = calls_other(finished->call->domain);
    finished->attempt = blank_attempt;
    report_failure(finished);
}

static void on_exit_from_other(FinishedCall *finished)
{
    finished->attempt = blank_attempt;
    if (!finished->error) {
        read_arguments(finished);
        suspects_clear(finished, thread.waits_since);
    } else if (code_is_sticky(finished->error) && !thread.in_runtime) {
        report_failure(finished);
    }
}

static void on_exit_from_load(FinishedCall *finished)
{
    const Loading *loading = &finished->attempt.loading;
    finished->attempt = blank_attempt;
    read_arguments(finished);
    if (!finished->error) {
        handles_follow_load(loading, finished->data->context);
        thread.looked_up = loading->name ? *loading->made : thread.looked_up;
        thread.lookups += loading->name != NULL;
    }
    if (code_is_sticky(finished->error) && !thread.in_runtime)
        report_fault_of_other(finished);
    /* The image is safe to read only after this error, which shows that CUDA has read it. */
    if (!code_is_missing_image(finished->error))
        return;
    const LoadedCode *code = handles_code_of(loading);
    if (code && code->loaded_by_runtime) {
        thread.refused_code = code;
        thread.refused_name = loading->name;
    } else if (!thread.in_runtime) {
        report_failure(finished);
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

static bool is_driver_launch(const WatchedCall *call)
{
    return call->domain == CUPTI_CB_DOMAIN_DRIVER_API && action_is_launch(call->action);
}

static void on_exit_from(FinishedCall *finished)
{
    const WatchedCall *call = finished->call;
    bool is_inner = thread.in_runtime && call->domain == CUPTI_CB_DOMAIN_DRIVER_API;
    thread.in_runtime = is_inner;
    if (!finished->error && !finished->shared->records && !action_is_launch(call->action))
        return;
    finished->attempt = thread.has_inner ? thread.inner : blank_attempt;
    finished->is_of_interest = call->read || thread.has_inner;
    /* Arguments that CUDA accepted are sound. It may have refused others before following them. */
    if (call->read && !finished->error)
        read_arguments(finished);
    else if (call->read && !guard_run(read_arguments, finished))
        give_up(finished->shared);
    if (is_driver_launch(call))
        suspects_add(finished);
    /* Nothing more is wanted of a launch that worked, unless it is to be recorded. */
    thread.has_inner =
        is_inner && finished->is_of_interest && (finished->error || finished->shared->records);
    if (thread.has_inner)
        thread.inner = finished->attempt;
    if (!is_inner && finished->is_of_interest)
        on_outer_exit(finished);
    else if (!is_inner && code_is_sticky(finished->error))
        report_fault_of_other(finished);
}

static void on_entry(const WatchedCall *call)
{
    thread.in_call = true;
    if (call->action == ACTION_OTHER)
        thread.waits_since = suspects_next_number();
    else if (is_driver_launch(call))
        suspects_expect();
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

void follow_call(void *shared, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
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
    finished.name = site->functionName;
    finished.data = site;
    finished.error = *(const int *)site->functionReturnValue;
    finished.driver_log = thread.driver_log;
    if (call->action == ACTION_LOAD)
        on_exit_from_load(&finished);
    else if (call->action == ACTION_OTHER)
        on_exit_from_other(&finished);
    else
        on_exit_from(&finished);
    thread.in_call = thread.in_runtime;
    /* The next call may be one that only the log tells of, and must not inherit this reason. */
    if (!thread.in_call)
        *thread.driver_log = '\0';
    errno = their_errno;
}

/* The log does not say which attribute was refused, but its reason does. */
static bool is_reported_from_log(const FinishedCall *finished)
{
    Action action = finished->call->action;
    if (code_is_sticky(finished->error))
        return true;
    if (!finished->shared->is_light || action == ACTION_OTHER)
        return false;
    if (action == ACTION_LOAD)
        return code_is_missing_image(finished->error);
    return action != ACTION_OPTIN || strstr(finished->driver_log, "shared memory size");
}

/* "Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel". */
static void on_logged_return(SharedLog *shared, const char *line)
{
    const char *from = strstr(line, ") from ");
    Phrase name = phrase("%s", from ? from + strlen(") from ") : "");
    name.text[strcspn(name.text, " .\n")] = '\0';
    FinishedCall finished = {shared,
                             calls_find_logged(name.text),
                             name.text,
                             .error = (int)strtol(line + strlen(RETURN_LEAD), NULL, 10),
                             .attempt = blank_attempt,
                             .driver_log = thread.driver_log};
    if (from && finished.error && is_reported_from_log(&finished))
        report_failure(&finished);
    *thread.driver_log = '\0';
}

/* The driver calls it on the failing thread, with reasons and then with the error. */
void follow_log(void *shared, int level, char *message, size_t length)
{
    if (thread.is_asking || level != LOG_LEVEL_ERROR)
        return;
    int their_errno = errno;
    char line[sizeof thread.driver_log];
    snprintf(line, sizeof line, "%.*s", (int)length, message);
    bool is_return = text_starts_with(line, RETURN_LEAD);
    /* Some lines are followed by no error. Where nothing shows when a call began, only the line
     * just before the error is its reason. */
    if (!thread.in_call && (!is_return || clock_now_ms() - thread.logged_ms > REASON_AGE_MS))
        *thread.driver_log = '\0';
    thread.logged_ms = clock_now_ms();
    if (!is_return && !*thread.driver_log)
        SET_TEXT(thread.driver_log, line);
    else if (is_return && !thread.in_call)
        on_logged_return(shared, line);
    errno = their_errno;
}
