/* base/hash.h: mixing 64-bit values. */
#pragma once

#include <stdint.h>

/* 2^64 divided by the golden ratio. It is odd, and the top bits of a product with it are well spread. */
#define DN_GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* A number of 1 to 64 bits, for a table's index where one multiplication is all that there is time for. */
static inline uint64_t dn_hash_fast(uint64_t value, unsigned bits)
{
    return value * DN_GOLDEN >> (64 - bits);
}

/* A permutation in which each bit of the result depends on all bits of the value (SplitMix64's). */
static inline uint64_t dn_hash(uint64_t value)
{
    value += DN_GOLDEN;
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

static inline uint64_t dn_hash_pair(uint64_t first, uint64_t second)
{
    return dn_hash(dn_hash(first) ^ second);
}

static inline uint64_t dn_hash_text(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = dn_hash(hash ^ (unsigned char)*text);
    return hash;
}
