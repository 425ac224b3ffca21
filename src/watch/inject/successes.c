#include "watch/inject/successes.h"

#include "gpu/query.h"
#include "watch/inject/facts.h"
#include "watch/inject/handles.h"
#include "watch/inject/slots.h"
#include "watch/inject/stack.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
    FinishedCall *finished;
    Stack stack;
    LaunchTally *tally;
} Entry;

/* A grid is kept only as the largest. Where all blocks must be resident, their number matters too.
 */
static uint64_t hash_asked(const Asked *asked, uint64_t seed)
{
    const int64_t words[] = {asked->block.x,
                             asked->block.y,
                             asked->block.z,
                             asked->cluster.x,
                             asked->cluster.y,
                             asked->cluster.z,
                             asked->shared_bytes,
                             asked->cooperative ? asked->grid.x : 0,
                             asked->cooperative ? asked->grid.y << 32 | asked->grid.z : 0};
    return XXH64(words, sizeof words, seed);
}

/* The same in every process. */
static uint64_t lasting_key(const Success *success)
{
    const Resources *has = &success->resources;
    uint64_t key = hash_asked(&success->asked, 2 * success->device.capability + has->nonportable);
    key = XXH64(has, offsetof(Resources, nonportable), key);
    key = XXH64(success->code.path, strlen(success->code.path), key);
    return XXH64(success->kernel, strlen(success->kernel), key) | 1;
}

static void enter(void *context)
{
    /* Too large for every thread's stack, and only one is here at a time. */
    static Success success;
    static Frame caller;
    Entry *entry = context;
    Attempt *attempt = &entry->finished->attempt;
    SET_TEXT(success.kernel, facts_identify(entry->finished));
    const LoadedCode *code = facts_code_of(attempt);
    success.code = code ? *code : (LoadedCode){.path = ""};
    SET_TEXT(success.caller, stack_describe(&entry->stack, &caller, 1) ? caller.module : "");
    success.asked = attempt->asked;
    success.resources = query_resources(facts_function_of(attempt->handle));
    success.device = setup_blank().device;
    facts_describe_device(&success.device);
    entry->tally = ledger_enter_success(entry->finished->ledger, &success, lasting_key(&success));
}

bool successes_enter(FinishedCall *finished)
{
    static Slots seen;
    static LaunchTally without_room;
    const Attempt *attempt = &finished->attempt;
    const void *handles[] = {attempt->handle, attempt->host_function, finished->data->context,
                             handles_noted(attempt->handle, NOTE_VERSION)};
    uint64_t key = hash_asked(&attempt->asked, XXH64(handles, sizeof handles, 0));
    Slot *slot = slots_find(&seen, key);
    LaunchTally *tally = slot ? slot->value : NULL;

    if (!tally) {
        Entry entry = {finished, stack_capture()};
        if (!facts_ask(enter, &entry))
            return false;
        tally = entry.tally ? entry.tally : &without_room;
        slot = slots_claim(&seen, key, &(bool){false});
        if (slot)
            slot->value = tally;
    }
    ledger_tally(finished->ledger, tally == &without_room ? NULL : tally, attempt->asked.grid);
    return true;
}
