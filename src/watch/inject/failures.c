#include "watch/inject/failures.h"

#include "base/memory.h"
#include "launch/codes.h"
#include "watch/inject/facts.h"
#include "watch/inject/python.h"
#include "watch/inject/stack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <time.h>
#include <xxhash.h>

typedef struct {
    FinishedCall *finished;
    Stack stack;
    PythonStack python;
    const char *kernel;
    Event *event; /* NULL for a repeat */
} Entry;

static bool launches_block;

void failures_prepare(void)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    launches_block = blocking && text_equal(blocking, "1");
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
    /* The interpreter's own frames change as it optimises a line. */
    if (entry->python.count)
        return XXH64(entry->python.list, entry->python.count * sizeof *entry->python.list, key);
    return XXH64(entry->stack.returns, sizeof entry->stack.returns, key);
}

/* As torchrun, Open MPI, MPICH and Slurm give it. One launcher may run inside a later one. */
static int64_t rank_of_process(void)
{
    static const char *const variables[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                            "SLURM_PROCID"};
    FOR_EACH (variable, variables, COUNT_OF(variables)) {
        const char *digits = getenv(*variable);
        if (digits && *digits && !digits[strspn(digits, "0123456789")])
            return strtoll(digits, NULL, 10);
    }
    return UNKNOWN;
}

static void fill(const Entry *entry, Event *event)
{
    const FinishedCall *finished = entry->finished;
    event->act = finished->call->act;
    event->error = finished->error;
    event->blocking = launches_block;
    event->process = getpid();
    event->rank = rank_of_process();
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    event->time_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    event->asked = finished->attempt.asked;
    event->setup = setup_blank();
    event->setup.api =
        finished->call->domain == CUPTI_CB_DOMAIN_RUNTIME_API ? API_RUNTIME : API_DRIVER;
    SET_TEXT(event->call, finished->data->functionName);
    SET_TEXT(event->program, program_invocation_short_name);
    SET_TEXT(event->kernel, entry->kernel);
    SET_TEXT(event->driver_log, finished->driver_log);
    facts_gather(finished->attempt.handle, event);
    const LoadedCode *code = facts_code_of(&finished->attempt);
    if (code)
        event->code = *code;
    event->frame_count = stack_describe(&entry->stack, event->frames, EVENT_FRAME_LIMIT);
    python_describe(&entry->python, &event->python);
}

static void enter(void *context)
{
    Entry *entry = context;
    Ledger *ledger = entry->finished->ledger;
    entry->kernel = facts_identify(entry->finished);
    python_capture(&entry->python);
    uint64_t key = key_of(entry);
    Event *event = ledger_repeat(ledger, key) ? NULL : ledger_claim(ledger);
    if (event) {
        fill(entry, event);
        ledger_publish(ledger, event, key);
        entry->event = event;
    }
}

bool failures_enter(FinishedCall *finished)
{
    Entry entry = {finished, stack_capture()};
    bool survived = facts_ask(enter, &entry);
    if (entry.event)
        ledger_await_report(finished->ledger, entry.event);
    return survived;
}
