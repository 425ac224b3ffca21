/* A map of bounded size that takes no lock, and from which nothing is removed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SLOT_COUNT = 1 << 18
};

typedef struct {
    _Atomic(uint64_t) key;
    _Atomic(void *) value;
} Slot;

/* Starts zeroed. */
typedef struct {
    Slot list[SLOT_COUNT];
} Slots;

/* Keys are hashes. Each gives NULL if the key has no slot, or can get none. */
Slot *slots_find(Slots *slots, uint64_t key);
Slot *slots_claim(Slots *slots, uint64_t key, bool *is_new);
