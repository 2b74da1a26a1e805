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
    DN_COUNT_ROUTES,
    DN_COUNT_RMA_BYTES,
    DN_COUNT_STRANGE_PACKETS,
    DN_COUNTER_COUNT
} dn_counter;

typedef struct {
    const char *name, *description;
    bool is_level; /* it also falls; the others only grow */
} dn_counter_facts;

extern const dn_counter_facts dn_counter_table[DN_COUNTER_COUNT];
extern _Atomic int64_t dn_counters[DN_COUNTER_COUNT];

static inline int64_t dn_counter_read(dn_counter counter)
{
    return atomic_load_explicit(&dn_counters[counter], memory_order_relaxed);
}

/* For a counter whose writers all hold one lock. */
static inline void dn_counter_add(dn_counter counter, int64_t amount)
{
    atomic_store_explicit(&dn_counters[counter], dn_counter_read(counter) + amount, memory_order_relaxed);
}
