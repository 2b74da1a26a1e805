/* base/doorbell.h: the word on which a process sleeps, and which others ring.
 *
 * A ringer stores its news and then loads the word; a sleeper arms the word and then looks for news. One of
 * the two must see the other, which takes a fence on each side.
 *
 * On x86 the ringer has none, since it would stall every send. Stores there leave a core in order and within
 * moments, so it is enough that a waiter looks again a microsecond after arming, and that no sleep is without
 * a limit. Other processors promise less, and have the fence.
 *
 * A futex cannot wait for a descriptor too. A thread that must do so sleeps in poll(), and a ringer then also
 * sends a datagram to its process's wake socket, an abstract Unix one. */
#pragma once

#include "base/compiler.h"

/* Lies in shared memory, and starts zeroed. */
typedef struct {
    _Atomic uint32_t word; /* bit 0 says that a thread sleeps or is about to; the rest counts the rings */
    _Atomic uint32_t wake_socket; /* the socket's number, while a thread sleeps in poll() */
} dn_doorbell;

void dn_doorbell_wake(dn_doorbell *doorbell);

/* Between storing news and loading a word that says whether anybody waits for it; or the other way round. */
DN_INLINE void dn_doorbell_fence(void)
{
#if defined(__x86_64__)
    atomic_signal_fence(memory_order_seq_cst);
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

DN_INLINE void dn_doorbell_ring(dn_doorbell *doorbell)
{
    dn_doorbell_fence();
    if (dn_unlikely(atomic_load_explicit(&doorbell->word, memory_order_relaxed) & 1))
        dn_doorbell_wake(doorbell);
}

/* Gives the value to sleep on, which is never 0. */
static inline uint32_t dn_doorbell_arm(dn_doorbell *doorbell)
{
    uint32_t armed = atomic_fetch_or(&doorbell->word, 1) | 1;
    dn_doorbell_fence();
    return armed;
}

/* The same, and it lets the microsecond pass after which the caller must look again. */
uint32_t dn_doorbell_arm_and_linger(dn_doorbell *doorbell);

/* Returns when the doorbell has rung since it was armed, or the time is up, or sooner. */
void dn_doorbell_sleep(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds);

/* For the threads that sleep in poll() on one doorbell. It starts zeroed. */
typedef struct {
    int descriptor;
    uint32_t number; /* 0 until it is open */
    atomic_int sleepers;
} dn_wake_socket;

/* Does nothing if it is open. Not for several threads at once. */
int dn_wake_socket_open(dn_wake_socket *wake_socket);

/* The same as dn_doorbell_sleep, but it also returns when one of the descriptors is ready. The first of them
 * is filled in here. */
struct pollfd;
void dn_doorbell_sleep_polling(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds,
                               dn_wake_socket *wake_socket, struct pollfd *descriptors, int count);
