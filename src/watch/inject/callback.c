#include "watch/inject/callback.h"

#include "watch/inject/guard.h"
#include "watch/inject/handles.h"
#include "watch/inject/record.h"

#include <errno.h>

/* A runtime call holds a driver call, unless the runtime rejects it first. Both are one launch. */
static _Thread_local struct {
    bool in_runtime;
    bool recording;
    bool has_inner;
    Attempt inner;
    size_t lookups;
    void *looked_up;
    char driver_log[sizeof((Event *)0)->driver_log];
} thread;

static atomic_bool faulted;

void callback_on_log(void *unused, int level, char *message, size_t length)
{
    (void)unused, (void)level;
    if (!thread.recording && !*thread.driver_log && !text_starts_with(message, "Returning "))
        snprintf(thread.driver_log, sizeof thread.driver_log, "%.*s", (int)length, message);
}

static void on_lookup(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    if (data->callbackSite != CUPTI_API_EXIT || *(const CUresult *)data->functionReturnValue)
        return;
    if (id == CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction) {
        const cuModuleGetFunction_params *call = data->functionParams;
        handles_remember(call->name, data->context, *call->hfunc);
        thread.looked_up = *call->hfunc;
    } else {
        const cuLibraryGetKernel_params *call = data->functionParams;
        handles_remember(call->name, NULL, *call->pKernel);
        thread.looked_up = *call->pKernel;
    }
    thread.lookups++;
}

static void give_up(Ledger *ledger)
{
    if (!atomic_exchange(&faulted, true))
        ledger_note_trouble(ledger, "the watcher met a bad address, and then only counted calls");
}

typedef struct {
    const WatchedCall *call;
    const void *arguments;
    Attempt *attempt;
    bool of_interest;
} Reading;

static void read_now(void *context)
{
    Reading *reading = context;
    reading->of_interest = reading->call->read(reading->arguments, reading->attempt);
}

/* Arguments that CUDA accepted are sound. It may have refused others before following them. */
static bool read_arguments(FinishedCall *finished)
{
    Reading reading = {finished->call, finished->data->functionParams, &finished->attempt, true};
    if (!finished->error)
        read_now(&reading);
    else if (!guard_run(read_now, &reading))
        give_up(finished->ledger);
    return reading.of_interest;
}

static void on_exit_from(FinishedCall *finished)
{
    const WatchedCall *call = finished->call;
    bool is_inner = thread.in_runtime && call->domain == CUPTI_CB_DOMAIN_DRIVER_API;
    thread.in_runtime = is_inner;
    if (!finished->error && (is_inner || !act_is_launch(call->act)))
        return;
    finished->attempt = thread.has_inner ? thread.inner : attempt_blank();
    bool of_interest = call->read ? read_arguments(finished) : thread.has_inner;
    thread.has_inner = is_inner && of_interest;
    if (thread.has_inner)
        thread.inner = finished->attempt;
    if (is_inner || !of_interest)
        return;

    bool truncated = asked_is_truncated(call->act, &finished->attempt.asked);
    ledger_count(finished->ledger, call->act, finished->error, truncated);
    if ((!finished->error && !truncated) || faulted)
        return;
    finished->loaded = thread.lookups == 1 ? thread.looked_up : NULL;
    thread.recording = true;
    if (!record_call(finished))
        give_up(finished->ledger);
    thread.recording = false;
}

static void on_entry(const WatchedCall *call)
{
    if (thread.in_runtime)
        return;
    thread.in_runtime = call->domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    thread.has_inner = false;
    thread.lookups = 0;
    *thread.driver_log = '\0';
}

void callback_on_call(void *ledger, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void *data)
{
    const CUpti_CallbackData *site = data;
    const WatchedCall *call = calls_find(domain, id);
    int their_errno = errno;
    if (!call)
        on_lookup(id, site);
    else if (site->callbackSite == CUPTI_API_ENTER)
        on_entry(call);
    else
        on_exit_from(&(FinishedCall){ledger, call, site, *(const int *)site->functionReturnValue,
                                     .driver_log = thread.driver_log});
    errno = their_errno;
}
