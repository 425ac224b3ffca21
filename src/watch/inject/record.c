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
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    Mishap *mishap;
    Stack stack;
    uint64_t key;
} Entry;

/* For a handle that is no kernel's, and in the call that starts CUDA, CUPTI's name is stray bytes.
 */
static const char *trusted_name(const Mishap *mishap)
{
    const char *name = mishap->data->symbolName;
    if (mishap->call->act != ACT_LAUNCH || !name || name == mishap->attempt.host_function ||
        mishap->error == CODE_INVALID_HANDLE || mishap->error == CODE_INVALID_FUNCTION)
        return "";
    for (const char *at = name; *at; at++)
        if (*at <= ' ' || *at > '~')
            return "";
    return name;
}

static uint64_t key_of(const Mishap *mishap, const Stack *stack)
{
    const Attempt *attempt = &mishap->attempt;
    const uint64_t words[] = {(uint64_t)getpid(), (uint64_t)mishap->error};
    uint64_t key = XXH64(words, sizeof words, 0);
    /* After a kernel's fault every call fails alike, and one report says it all. */
    if (code_is_sticky(mishap->error))
        return key;
    const void *kernel[] = {mishap->call, attempt->graph, attempt->handle, attempt->host_function};
    key = XXH64(kernel, sizeof kernel, key + attempt->asked.cooperative);
    key = XXH64(&attempt->asked, offsetof(Asked, cooperative), key);
    return XXH64(stack->returns, sizeof stack->returns, key);
}

static void describe_call(const Mishap *mishap, Event *event)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    event->act = mishap->call->act;
    event->error = mishap->error;
    event->blocking = blocking && text_equal(blocking, "1");
    event->process = getpid();
    event->setup = setup_blank();
    event->setup.api =
        mishap->call->domain == CUPTI_CB_DOMAIN_RUNTIME_API ? API_RUNTIME : API_DRIVER;
    SET_TEXT(event->call, mishap->data->functionName);
    SET_TEXT(event->program, program_invocation_short_name);
    SET_TEXT(event->kernel, trusted_name(mishap));
    SET_TEXT(event->driver_log, mishap->driver_log);
}

static void fill(const Entry *entry, Event *event)
{
    const Mishap *mishap = entry->mishap;
    Attempt attempt = mishap->attempt;
    describe_call(mishap, event);
    if (attempt.graph)
        graph_find_refused_node(event->driver_log, &attempt);
    if (!attempt.handle)
        attempt.handle =
            *event->kernel ? handles_find(event->kernel, mishap->data->context) : mishap->loaded;
    event->asked = attempt.asked;
    facts_gather(mishap->error == CODE_INVALID_HANDLE ? NULL : attempt.handle, event);
    stack_describe(&entry->stack, event);
}

static void enter(void *context)
{
    const Entry *entry = context;
    Ledger *ledger = entry->mishap->ledger;
    /* Another thread may have entered it while this one waited. */
    Event *event = ledger_repeat(ledger, entry->key) ? NULL : ledger_claim(ledger);
    if (event) {
        fill(entry, event);
        ledger_publish(ledger, event, entry->key);
    }
}

bool record_mishap(Mishap *mishap)
{
    Entry entry = {mishap, stack_capture()};
    entry.key = key_of(mishap, &entry.stack);
    if (ledger_repeat(mishap->ledger, entry.key))
        return true;
    /* In any other mode, a question to the driver could spoil a stream capture. */
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = driver.cuThreadExchangeStreamCaptureMode(&mode) == CUDA_SUCCESS;
    bool survived = guard_run(enter, &entry);
    if (relaxed)
        driver.cuThreadExchangeStreamCaptureMode(&mode);
    return survived;
}
