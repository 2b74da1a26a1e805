/* base/hash.h: mixing 64-bit values. */
#pragma once

#include <stdint.h>

/* A permutation in which each bit of the result depends on all bits of the value (SplitMix64's). */
static inline uint64_t dn_hash(uint64_t value)
{
    value += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline uint64_t dn_hash_pair(uint64_t first, uint64_t second)
{
    return dn_hash(dn_hash(first) ^ second);
}
