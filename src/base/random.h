#pragma once

#include <stdint.h>

/* A number below `bound` from the SplitMix64 sequence, so a seed means the same everywhere. */
static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return (mixed ^ (mixed >> 31)) % bound;
}
