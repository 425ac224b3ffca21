#include "watch/inject/slots.h"

#include <stddef.h>

enum {
    LONGEST_SEARCH = 32
};

static Slot *slot_at(Slots *slots, uint64_t key, size_t step)
{
    return &slots->list[(key / 2 + step) % SLOT_COUNT];
}

/* Stored keys are odd, so that zero marks a free slot. */
Slot *slots_find(Slots *slots, uint64_t key)
{
    for (size_t step = 0; step < LONGEST_SEARCH && slot_at(slots, key, step)->key; step++)
        if (slot_at(slots, key, step)->key == (key | 1))
            return slot_at(slots, key, step);
    return NULL;
}

Slot *slots_claim(Slots *slots, uint64_t key, bool *is_new)
{
    for (size_t step = 0; step < LONGEST_SEARCH; step++) {
        uint64_t held = 0;
        *is_new = atomic_compare_exchange_strong(&slot_at(slots, key, step)->key, &held, key | 1);
        if (*is_new || held == (key | 1))
            return slot_at(slots, key, step);
    }
    return NULL;
}
