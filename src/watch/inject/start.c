/* The library's one entry, which the driver calls from cuInit(). It finds a CUPTI that works with
 * this driver and GPU, subscribes to the watched calls, and follows each from its entry to its
 * exit. */
#include "base/file.h"
#include "gpu/driver.h"
#include "launch/codes.h"
#include "watch/inject/calls.h"
#include "watch/inject/handles.h"
#include "watch/inject/python.h"
#include "watch/inject/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>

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

/* The driver calls it on the thread whose call is failing. */
static void on_log(void *unused, int level, char *message, size_t length)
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

static void on_exit_from_load(FinishedCall *finished)
{
    const Loading *loading = &finished->attempt.loading;
    finished->attempt = attempt_blank();
    read_arguments(finished);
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
    finished->is_of_interest = call->read || thread.has_inner;
    /* Arguments that CUDA accepted are sound. It may have refused others before following them. */
    if (call->read && !finished->error)
        read_arguments(finished);
    else if (call->read && !guard_run(read_arguments, finished))
        give_up(finished->shared);
    thread.has_inner = is_inner && finished->is_of_interest;
    if (thread.has_inner)
        thread.inner = finished->attempt;
    if (!is_inner && finished->is_of_interest)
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

static void on_call(void *shared, CUpti_CallbackDomain domain, CUpti_CallbackId id,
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

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

enum {
    OLDEST_MAJOR = 12
};

typedef struct {
    SharedLog *shared;
    CUptiResult status; /* of the last library that was tried */
    Phrase first_error;
} CuptiSearch;

static void enable_calls(void *cupti, CUpti_SubscriberHandle subscriber, bool records)
{
    /* An older CUPTI refuses the calls that it does not know. */
    FOR_EACH (call, watched_calls, watched_call_count)
        if (records || !call->only_for_records)
            FIND(cupti, cuptiEnableCallback)(1, subscriber, call->domain, call->id);
}

static Phrase describe_error(void *cupti, const char *path, CUptiResult status)
{
    const char *name = "an error";
    if (FIND(cupti, cuptiGetResultString))
        FIND(cupti, cuptiGetResultString)(status, &name);
    return phrase("%s did not start, with %s (%d)%s", path, name, status,
                  status == CUPTI_ERROR_INVALID_DEVICE ? ", as when the GPU is newer than it" : "");
}

/* True if the search is over. */
static bool try_library(const char *path, CuptiSearch *search)
{
    void *cupti = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!cupti || !FIND(cupti, cuptiSubscribe) || !FIND(cupti, cuptiEnableCallback))
        return false;
    CUpti_SubscriberHandle subscriber;
    search->status = FIND(cupti, cuptiSubscribe)(&subscriber, on_call, search->shared);
    if (search->status == CUPTI_SUCCESS)
        enable_calls(cupti, subscriber, search->shared->records);
    else if (!*search->first_error.text)
        search->first_error = describe_error(cupti, path, search->status);
    return search->status == CUPTI_SUCCESS ||
           search->status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

/* A program that loads CUPTI later gets the copy that is loaded here. So its own comes first: one
 * on its search path, or in the Python environment that shmoo is installed in. */
static bool try_major(int major, CuptiSearch *search)
{
    Phrase name = phrase("libcupti.so.%d", major);
    Dl_info own = {.dli_fname = ""};
    dladdr(watched_calls, &own);
    AUTO_FREE char *path = text_copy(own.dli_fname);
    const char *folder = dirname(path);
    AUTO_FREE char *of_python =
        file_find(folder, phrase("../python3*/*-packages/nvidia/cu*/lib/%s", name.text).text);
    AUTO_FREE char *beside = file_find(folder, name.text);
    return try_library(name.text, search) || try_library(of_python, search) ||
           try_library(beside, search);
}

static bool subscribe_to_calls(SharedLog *shared, Error *error)
{
    /* A CUPTI that is newer than the driver does not start. */
    int version = CUDA_VERSION;
    driver.cuDriverGetVersion(&version);
    CuptiSearch search = {shared};
    bool is_over = false;
    for (int major = version / 1000; major >= OLDEST_MAJOR && !is_over; major--)
        is_over = try_major(major, &search);
    if (is_over)
        return search.status == CUPTI_SUCCESS ||
               FAIL_UNAVAILABLE(error, "another profiler is attached, and CUPTI serves only one");
    if (*search.first_error.text)
        return FAIL_UNAVAILABLE(error, "%s; put the folder of a newer CUPTI on LD_LIBRARY_PATH",
                                search.first_error.text);
    return FAIL_UNAVAILABLE(error, "CUPTI %d is missing; put its folder on LD_LIBRARY_PATH",
                            version / 1000);
}

__attribute__((visibility("default"))) int InitializeInjection(void);

/* Always reports success, so that the program runs whether or not it can be watched. */
int InitializeInjection(void)
{
    static atomic_bool started;
    SharedLog *shared = atomic_exchange(&started, true) ? NULL : shared_log_join();
    if (!shared)
        return 1;
    shared->loads++;
    facts_prepare();
    python_prepare();
    stack_prepare();
    Error error = {0};

    void *registration;
    if (!driver_load(&error) || !subscribe_to_calls(shared, &error))
        shared_log_note_unwatched(shared, error.message);
    else if (driver.logs_register)
        driver.logs_register(on_log, NULL, &registration);
    return 1;
}
