/* base/counters.h: what the library counts, for MPI_T. Nothing is counted on the path of a small message. */
#pragma once

#include "base/compiler.h"

typedef enum {
    DN_COUNT_SLEEPS,
    DN_COUNT_UNEXPECTED_MESSAGES,
    DN_COUNT_UNEXPECTED_BYTES,
    DN_COUNT_RENDEZVOUS_SENDS,
    DN_COUNT_DIRECT_BYTES,
    DN_COUNT_DELAYED_PACKETS,
    DN_COUNT_CONNECTIONS,
    DN_COUNT_NETWORK_PACKETS,
    DN_COUNT_RMA_BYTES,
    DN_COUNT_STRANGE_PACKETS,
    DN_COUNT_BACKGROUND_ROUNDS,
    DN_COUNTER_COUNT
} dn_counter;

typedef struct {
    const char *name, *description;
    bool is_level; /* it also falls; the others only grow */
} dn_counter_facts;

extern const dn_counter_facts dn_counter_table[DN_COUNTER_COUNT];

/* A counter is the sum of its column. Writers that hold different locks use different rows. */
enum { DN_COUNTER_ROWS = 8 };

typedef struct {
    _Alignas(DN_APART) _Atomic int64_t counts[DN_COUNTER_COUNT];
} dn_counter_row;

extern dn_counter_row dn_counters[DN_COUNTER_ROWS];

int64_t dn_counter_read(dn_counter counter);

/* Gives the row's new count. */
static inline int64_t dn_counter_add_in(unsigned row, dn_counter counter, int64_t amount)
{
    _Atomic int64_t *count = &dn_counters[row].counts[counter];
    int64_t sum = atomic_load_explicit(count, memory_order_relaxed) + amount;
    atomic_store_explicit(count, sum, memory_order_relaxed);
    return sum;
}

/* For a counter whose writers all hold one lock. */
static inline void dn_counter_add(dn_counter counter, int64_t amount)
{
    dn_counter_add_in(0, counter, amount);
}
