#include "watch/inject/handles.h"

#include "watch/inject/slots.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static Slots by_name;
static Slots notes;

static uint64_t key_of(const char *name, CUcontext context)
{
    return XXH64(name, strlen(name), (uintptr_t)context);
}

void handles_remember(const char *name, CUcontext context, void *handle)
{
    bool is_new;
    Slot *slot = slots_claim(&by_name, key_of(name, context), &is_new);
    if (slot)
        slot->value = is_new || slot->value == handle ? handle : NULL;
}

void *handles_find(const char *name, CUcontext context)
{
    const Slot *slot = slots_find(&by_name, key_of(name, context));
    if (!slot)
        slot = slots_find(&by_name, key_of(name, NULL));
    return slot ? slot->value : NULL;
}

void handles_note(const void *handle, Note note, const void *value)
{
    bool is_new;
    Slot *slot = slots_claim(&notes, XXH64(&handle, sizeof handle, note), &is_new);
    if (slot && handle)
        slot->value = (void *)value;
}

const void *handles_noted(const void *handle, Note note)
{
    const Slot *slot = slots_find(&notes, XXH64(&handle, sizeof handle, note));
    return slot ? slot->value : NULL;
}
