#include "watch/inject/handles.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SLOT_COUNT = 1 << 16,
    LONGEST_SEARCH = 32
};

typedef struct {
    _Atomic(uint64_t) key;
    _Atomic(void *) handle;
} Slot;

static Slot slots[SLOT_COUNT];

static uint64_t key_of(const char *name, CUcontext context)
{
    return XXH64(name, strlen(name), (uintptr_t)context) | 1;
}

static Slot *slot_at(uint64_t key, size_t step)
{
    return &slots[(key / 2 + step) % SLOT_COUNT];
}

void handles_remember(const char *name, CUcontext context, void *handle)
{
    uint64_t key = key_of(name, context);
    for (size_t step = 0; step < LONGEST_SEARCH; step++) {
        Slot *slot = slot_at(key, step);
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&slot->key, &held, key))
            slot->handle = handle;
        else if (held != key)
            continue;
        else if (slot->handle != handle)
            slot->handle = NULL;
        return;
    }
}

static const Slot *find_slot(uint64_t key)
{
    for (size_t step = 0; step < LONGEST_SEARCH; step++)
        if (slot_at(key, step)->key == key)
            return slot_at(key, step);
    return NULL;
}

void *handles_find(const char *name, CUcontext context)
{
    const Slot *slot = find_slot(key_of(name, context));
    if (!slot)
        slot = find_slot(key_of(name, NULL));
    return slot ? slot->handle : NULL;
}
