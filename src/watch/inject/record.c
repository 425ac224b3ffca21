#include "watch/inject/record.h"

#include "gpu/driver.h"
#include "launch/codes.h"
#include "watch/inject/facts.h"
#include "watch/inject/graph.h"
#include "watch/inject/guard.h"
#include "watch/inject/handles.h"
#include "watch/inject/stack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    FinishedCall *finished;
    Stack stack;
    const char *kernel;
} Entry;

static bool launches_block;

void record_prepare(void)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    launches_block = blocking && text_equal(blocking, "1");
}

/* For a handle that is no kernel's, and in the call that starts CUDA, CUPTI's name is stray bytes.
 */
static const char *trusted_name(const FinishedCall *finished)
{
    const char *name = finished->data->symbolName;
    if (finished->call->act != ACT_LAUNCH || !name || name == finished->attempt.host_function ||
        finished->error == CODE_INVALID_HANDLE || finished->error == CODE_INVALID_FUNCTION)
        return "";
    for (const char *at = name; *at; at++)
        if (*at <= ' ' || *at > '~')
            return "";
    return name;
}

static void identify_kernel(Entry *entry)
{
    FinishedCall *finished = entry->finished;
    Attempt *attempt = &finished->attempt;
    const char *name = trusted_name(finished);
    if (attempt->graph)
        graph_find_refused_node(finished->driver_log, attempt);
    if (finished->error == CODE_INVALID_HANDLE)
        attempt->handle = NULL;
    else if (!attempt->handle)
        attempt->handle = *name ? handles_find(name, finished->data->context) : finished->loaded;
    entry->kernel = *name ? name : facts_name_of(attempt->handle);
}

/* The name counts as well as the handle, which an unloaded kernel passes on to the next. */
static uint64_t key_of(const Entry *entry)
{
    const FinishedCall *finished = entry->finished;
    const Attempt *attempt = &finished->attempt;
    const uint64_t words[] = {(uint64_t)getpid(), (uint64_t)finished->error};
    uint64_t key = XXH64(words, sizeof words, 0);
    /* After a kernel's fault every call fails alike, and one report says it all. */
    if (code_is_sticky(finished->error))
        return key;
    const void *addresses[] = {finished->call, attempt->handle};
    key = XXH64(addresses, sizeof addresses, key + attempt->asked.cooperative);
    key = XXH64(entry->kernel, strlen(entry->kernel), key);
    key = XXH64(finished->driver_log, event_log_length(finished->driver_log), key);
    key = XXH64(&attempt->asked, offsetof(Asked, cooperative), key);
    return XXH64(entry->stack.returns, sizeof entry->stack.returns, key);
}

static void fill(const Entry *entry, Event *event)
{
    const FinishedCall *finished = entry->finished;
    event->act = finished->call->act;
    event->error = finished->error;
    event->blocking = launches_block;
    event->process = getpid();
    event->asked = finished->attempt.asked;
    event->setup = setup_blank();
    event->setup.api =
        finished->call->domain == CUPTI_CB_DOMAIN_RUNTIME_API ? API_RUNTIME : API_DRIVER;
    SET_TEXT(event->call, finished->data->functionName);
    SET_TEXT(event->program, program_invocation_short_name);
    SET_TEXT(event->kernel, entry->kernel);
    SET_TEXT(event->driver_log, finished->driver_log);
    facts_gather(finished->attempt.handle, event);
    stack_describe(&entry->stack, event);
}

static void enter(void *context)
{
    Entry *entry = context;
    Ledger *ledger = entry->finished->ledger;
    identify_kernel(entry);
    uint64_t key = key_of(entry);
    Event *event = ledger_repeat(ledger, key) ? NULL : ledger_claim(ledger);
    if (event) {
        fill(entry, event);
        ledger_publish(ledger, event, key);
    }
}

bool record_call(FinishedCall *finished)
{
    Entry entry = {finished, stack_capture()};
    /* In any other mode, a question to the driver could spoil a stream capture. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = driver.cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    bool survived = guard_run(enter, &entry);
    if (relaxed)
        driver.cuThreadExchangeStreamCaptureMode(&mode);
    return survived;
}
