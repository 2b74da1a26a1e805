/* base/wait.h: how a thread waits: it spins, then yields, then sleeps on its process's doorbell.
 *
 * Whoever changes what a process may be waiting for rings that process's doorbell afterwards. */
#pragma once

#include "base/doorbell.h"
#include "base/observing.h"

#define DN_MILLISECOND INT64_C(1000000)
#define DN_SECOND (1000 * DN_MILLISECOND)

/* Whether the job has more ranks on this node than usable cores. The same on all of those ranks. */
extern bool dn_oversubscribed;

void dn_waiting_start(int ranks, int cores);

/* The state of one wait. Zero it at the start, and whenever something has happened. */
typedef struct {
    unsigned rounds;
    uint32_t armed; /* the doorbell's value when this thread armed it, or 0 */
    int64_t since;  /* when yielding began */
    int32_t nap;    /* the longest that the next sleep may last */

    /* The rest is for dn_on_sleep. */
    uint32_t wave;
    int64_t quiet_since;
    const struct dn_wait_reason *reason; /* what the wait is for, or NULL */
} dn_waiter;

/* Sleeps for at most that many nanoseconds, on a doorbell that the waiter has armed. */
void dn_waiter_sleep(dn_waiter *waiter, dn_doorbell *doorbell, int64_t longest);

/* If set, it is called in place of each sleep. It sleeps, or returns at once to have the waiter look again.
 */
extern void (*dn_on_sleep)(dn_waiter *waiter, dn_doorbell *doorbell);

/* If set, a waiter sleeps in this in place of dn_doorbell_sleep, so that the network can wake it too. */
extern void (*_Atomic dn_sleep_elsewhere)(uint32_t armed, int64_t nanoseconds);

/* While the job is profiled, this is called after each pause, and with NULL after a test that found nothing.
 */
extern void (*dn_on_pause)(const dn_waiter *waiter, int64_t began);

/* Whether the next pause has a use for the waiter's `reason`. */
static inline bool dn_waiter_wants_reason(const dn_waiter *waiter)
{
    enum { SPINS_BETWEEN_REASONS = 64 };
    return waiter->armed ||
           (dn_profiling && (dn_oversubscribed || waiter->rounds % SPINS_BETWEEN_REASONS == 0));
}

/* Call after each look that found nothing. Returns when it is time to look again. */
void dn_waiter_pause(dn_waiter *waiter, dn_doorbell *doorbell);

/* For a wait or a progress hook that goes on by itself at a time of dn_now(). If that is still to come, this
 * thread's next sleep ends by then, and is not taken for part of a deadlock. */
bool dn_deadline_has_passed(int64_t deadline);

/* Offers the core to other threads. Beside one that never gives it back, such as a compiler, that costs a
 * whole time slice, whereas a sleeper gets the core as soon as it is woken. So each such yield doubles the
 * number of calls that follow it and only give false. */
bool dn_yield(void);

/* For waits that end in moments and that no doorbell announces, as for a lock. `tries` starts at 0. */
void dn_back_off(unsigned *tries);

/* Nanoseconds on the node's monotonic clock. */
int64_t dn_now(void);

DN_INLINE void dn_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}
