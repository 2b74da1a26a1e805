/* base/doorbell.h: the word on which a process sleeps, and which others ring.
 *
 * Ringing is one load when nobody sleeps, and has no fence, since a fence would stall every send. A ringer
 * can therefore miss a sleeper that armed the doorbell while the ringer's own store was still leaving its
 * core. Two things cover that: a waiter looks again a microsecond later, before it sleeps, and no sleep is
 * without a limit.
 *
 * A futex cannot wait for a descriptor too. A thread that must do so sleeps in poll(), and a ringer then also
 * sends a datagram to its process's doorbell, an abstract Unix socket. */
#pragma once

#include "base/compiler.h"

/* Lies in shared memory, and starts zeroed. */
typedef struct {
    _Atomic uint32_t word; /* bit 0 says that a thread sleeps or is about to; the rest counts the rings */
    _Atomic uint32_t wake_socket; /* its number, while a thread sleeps in poll() */
} dn_doorbell;

void dn_doorbell_wake(dn_doorbell *doorbell);

DN_INLINE void dn_doorbell_ring(dn_doorbell *doorbell)
{
    /* Keeps the compiler from reading the doorbell before the caller's stores. */
    atomic_signal_fence(memory_order_seq_cst);
    if (dn_unlikely(atomic_load_explicit(&doorbell->word, memory_order_relaxed) & 1))
        dn_doorbell_wake(doorbell);
}

/* Gives the value to sleep on, which is never 0. */
static inline uint32_t dn_doorbell_arm(dn_doorbell *doorbell)
{
    return atomic_fetch_or(&doorbell->word, 1) | 1;
}

/* Returns when the doorbell has rung since it was armed, or the time is up, or sooner. */
void dn_doorbell_sleep(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds);

/* Needed to sleep in poll(), and to wake a process that does. Not for several threads at once. */
int dn_wake_socket_open(void);

/* The same as dn_doorbell_sleep, but it also returns when one of the descriptors is ready. The first of them
 * is filled in here. */
struct pollfd;
void dn_doorbell_sleep_polling(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds,
                               struct pollfd *descriptors, int count);
