#include "watch/inject/suspects.h"

#include "launch/codes.h"
#include "watch/inject/slots.h"

#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    /* Twice what a stream queues before a launch has to wait for room. */
    KEPT_LAUNCHES = 2048,
    LAUNCH_WAIT_MS = 500
};

typedef struct {
    atomic_ullong number; /* from 1; 0 while it is being written */
    const char *kernel;
    uintptr_t stream, context;
    Shape grid, block;
    bool follows_dropped; /* the launch just before it was in its stream, and is no longer kept */
} KeptLaunch;

static KeptLaunch kept[KEPT_LAUNCHES];
static atomic_ullong launch_count;
/* For each stream and context, the number of the first launch that may not be over. */
static Slots cleared;
/* For each stream, the number and the context of its newest launch that is no longer kept. */
static Slots dropped, dropped_contexts;
static atomic_bool has_lost_track;

static bool is_blocking;
static atomic_int blocked_threads;
static _Thread_local bool is_blocked;

void suspects_prepare(void)
{
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    is_blocking = blocking && text_equal(blocking, "1");
}

bool launches_block(void)
{
    return is_blocking;
}

static uint64_t key_of(uintptr_t handle)
{
    return XXH3_64bits(&handle, sizeof handle);
}

static uintptr_t recall(Slots *slots, uint64_t key)
{
    const Slot *slot = slots_find(slots, key);
    return slot ? (uintptr_t)slot->value : 0;
}

/* False if there is no room. Every launch comes here, so it avoids locked instructions. */
static bool remember(Slots *slots, uint64_t key, uintptr_t value)
{
    Slot *slot = slots_find(slots, key);
    slot = slot ? slot : slots_claim(slots, key, &(bool){false});
    if (slot) /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed. */
        atomic_store_explicit(&slot->value, (void *)value, memory_order_release);
    return slot != NULL;
}

/* A new thread often gets the pthread_t of one that has ended, whose kernels may still run. */
static uint64_t key_of_thread(void)
{
    static atomic_uintptr_t thread_count;
    static _Thread_local uint64_t key;
    if (!key)
        key = key_of(++thread_count);
    return key;
}

/* The default streams have one handle in every context and thread. */
static uintptr_t stream_of(const FinishedCall *finished)
{
    CUstream stream = finished->attempt.stream;
    uintptr_t context = (uintptr_t)finished->data->context;
    if (stream == CU_STREAM_PER_THREAD || (!stream && strstr(finished->call->name, "_pt")))
        return key_of_thread() + context;
    return !stream || stream == CU_STREAM_LEGACY ? context + 1 : (uintptr_t)stream;
}

static void check_name(void *context)
{
    const char **name = context;
    if (!name_is_plausible(*name))
        *name = NULL;
}

/* CUPTI's text lasts only for the call, and an unloaded kernel passes its handle on to the next. */
static const char *lasting_name(const FinishedCall *launch)
{
    static Slots names;
    static char has_bad_name;
    const char *name = launch->data->symbolName;
    if (launch->call->action == ACTION_GRAPH_LAUNCH)
        return "";
    uint64_t key = key_of((uintptr_t)launch->attempt.handle);
    Slot *slot = slots_find(&names, key);
    slot = slot ? slot : slots_claim(&names, key, &(bool){false});
    if (!slot || !name)
        return UNKNOWN_KERNEL;
    /* The guard is too slow for every launch, so it vouches for a kernel's name once. */
    if (!slot->value && !(guard_run(check_name, &name) && name))
        slot->value = &has_bad_name;
    char *copy = slot->value;
    if (copy == &has_bad_name)
        return UNKNOWN_KERNEL;
    if (!copy || strcmp(copy, name) != 0)
        slot->value = copy = strdup(name);
    return copy ? copy : UNKNOWN_KERNEL;
}

/* Busy streams can push out the launch of a kernel that is still running in another. */
static void note_dropped(const KeptLaunch *launch, KeptLaunch *next)
{
    /* The usual case, which is kept cheap: the next launch answers for both. */
    if (next->stream == launch->stream) {
        next->follows_dropped = true;
        return;
    }
    uint64_t stream_key = key_of(launch->stream);
    if (!remember(&dropped_contexts, stream_key, launch->context) ||
        !remember(&dropped, stream_key, launch->number))
        has_lost_track = true;
}

static void keep(const FinishedCall *launch)
{
    uint64_t number = ++launch_count;
    KeptLaunch *entry = &kept[number % KEPT_LAUNCHES];
    if (entry->number)
        note_dropped(entry, &kept[(number + 1) % KEPT_LAUNCHES]);
    atomic_store_explicit(&entry->number, 0, memory_order_release);
    entry->follows_dropped = false;
    entry->kernel = lasting_name(launch);
    entry->stream = stream_of(launch);
    entry->context = (uintptr_t)launch->data->context;
    entry->grid = launch->attempt.asked.grid;
    entry->block = launch->attempt.asked.block;
    atomic_store_explicit(&entry->number, number, memory_order_release);
}

/* A launch that waits returns its own kernel's fault, or else shows that kernel to be over. Whether
 * a graph's launch waits is not documented, so it is a suspect either way. */
static bool is_suspect(const FinishedCall *launch)
{
    if (launch->error)
        return is_blocking && code_is_sticky(launch->error);
    return !is_blocking || launch->call->action == ACTION_GRAPH_LAUNCH;
}

void suspects_expect(void)
{
    if (is_blocking && !is_blocked) {
        is_blocked = true;
        blocked_threads++;
    }
}

void suspects_add(const FinishedCall *launch)
{
    if (is_suspect(launch))
        keep(launch);
    if (is_blocking && is_blocked) {
        is_blocked = false;
        blocked_threads--;
    }
}

void suspects_await_launches(void)
{
    for (int waited_ms = 0; blocked_threads > 0 && waited_ms < LAUNCH_WAIT_MS; waited_ms++)
        usleep(1000);
}

uint64_t suspects_next_number(void)
{
    return launch_count + 1;
}

void suspects_clear(const FinishedCall *wait, uint64_t before_number)
{
    const Attempt *attempt = &wait->attempt;
    if (attempt->waits == WAITS_FOR_NOTHING)
        return;
    CUcontext context = attempt->context ? attempt->context : wait->data->context;
    uintptr_t handle = attempt->waits == WAITS_FOR_STREAM ? stream_of(wait) : (uintptr_t)context;
    remember(&cleared, key_of(handle), before_number);
}

static bool is_over(uint64_t number, uint64_t stream_key, uintptr_t context)
{
    return number < recall(&cleared, stream_key) || number < recall(&cleared, key_of(context));
}

static bool has_dropped_suspects(void)
{
    FOR_EACH (launch, kept, KEPT_LAUNCHES)
        if (launch->follows_dropped &&
            !is_over(launch->number - 1, key_of(launch->stream), launch->context))
            return true;
    FOR_EACH (slot, dropped.list, SLOT_COUNT) {
        uint64_t number = (uintptr_t)slot->value;
        if (number && !is_over(number, slot->key, recall(&dropped_contexts, slot->key)))
            return true;
    }
    return has_lost_track;
}

static void add_suspect(Suspects *suspects, const KeptLaunch *launch, size_t *names_size)
{
    FOR_EACH (known, suspects->list, suspects->count) {
        if (text_equal(suspects->names + known->name_at, launch->kernel)) {
            known->count++;
            return;
        }
    }
    size_t size = strlen(launch->kernel) + 1;
    if (suspects->count == SUSPECT_LIMIT || *names_size + size > sizeof suspects->names) {
        suspects->has_older = true;
        return;
    }
    suspects->list[suspects->count++] = (Suspect){*names_size, launch->grid, launch->block, 1};
    memcpy(suspects->names + *names_size, launch->kernel, size);
    *names_size += size;
}

void suspects_describe(Suspects *suspects)
{
    uint64_t newest = launch_count;
    size_t names_size = 0;
    suspects->are_known = true;
    if (blocked_threads > 0) {
        const Shape unknown = {UNKNOWN, UNKNOWN, UNKNOWN};
        add_suspect(suspects,
                    &(KeptLaunch){.kernel = UNKNOWN_KERNEL, .grid = unknown, .block = unknown},
                    &names_size);
    }
    for (uint64_t number = newest; number > 0 && newest - number < KEPT_LAUNCHES; number--) {
        const KeptLaunch *launch = &kept[number % KEPT_LAUNCHES];
        if (launch->number == number && !is_over(number, key_of(launch->stream), launch->context))
            add_suspect(suspects, launch, &names_size);
    }
    suspects->has_older |= has_dropped_suspects();
}
