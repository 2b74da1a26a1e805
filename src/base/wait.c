/* base/wait.c: spinning, yielding and sleeping. */
#include "base/wait.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>

#include "base/counters.h"

enum {
    /* About 20 microseconds: longer than a peer takes to copy one piece of a large message. */
    SPIN_ROUNDS = 512,
    /* Being woken costs 30 to 100 microseconds, which is a tenth of a wait this long at most. */
    YIELD_NANOSECONDS = 1000 * 1000,
    /* Oversubscribed ranks take turns, so a wait is counted in turns. Longer ones would only slow the rest.
     */
    OVERSUBSCRIBED_YIELDS = 24,
    TIME_SLICE_NANOSECONDS = 500 * 1000, /* Linux gives at least 0.7 ms */
    /* Several times as long as a line takes to cross between sockets. */
    LINGER_NANOSECONDS = 1000,
    FIRST_NAP_NANOSECONDS = 10 * 1000 * 1000,
};

bool dn_oversubscribed;
static int64_t costly_yield = TIME_SLICE_NANOSECONDS;
static _Thread_local int64_t next_deadline = INT64_MAX;
void (*dn_on_pause)(const dn_waiter *waiter, int64_t began);
void (*_Atomic dn_sleep_elsewhere)(uint32_t armed, int64_t nanoseconds);
void (*dn_on_sleep)(dn_waiter *waiter, dn_doorbell *doorbell);

int64_t dn_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * DN_SECOND + now.tv_nsec;
}

void dn_waiting_start(int ranks, int cores)
{
    /* Where all sleep, each rank that comes to a collective wakes the others, at 2.5 microseconds a pair. */
    enum { TEN_TIMES_A_PAIR = 25 * 1000 };
    dn_oversubscribed = ranks > cores;
    if (dn_oversubscribed)
        costly_yield = TIME_SLICE_NANOSECONDS + (int64_t)ranks * ranks * TEN_TIMES_A_PAIR;
}

bool dn_yield(void)
{
    enum { LONGEST_ABSTINENCE = 4096, YIELDS_BETWEEN_TIMINGS = 7 };
    static _Thread_local unsigned yields, abstinence, refusals_left;
    if (refusals_left > 0) {
        refusals_left--;
        return false;
    }
    if (!abstinence && ++yields % YIELDS_BETWEEN_TIMINGS != 0)
        return sched_yield() == 0;
    int64_t before = dn_now();
    sched_yield();
    if (dn_now() - before < costly_yield) {
        abstinence -= (abstinence + 7) / 8;
    } else {
        refusals_left = abstinence;
        abstinence = dn_min(2 * abstinence + 4, LONGEST_ABSTINENCE);
    }
    return true;
}

static bool is_patient(dn_waiter *waiter)
{
    if (dn_oversubscribed)
        return waiter->rounds <= OVERSUBSCRIBED_YIELDS;
    int64_t now = dn_now();
    if (!waiter->since)
        waiter->since = now;
    return now - waiter->since < YIELD_NANOSECONDS;
}

bool dn_deadline_has_passed(int64_t deadline)
{
    if (dn_now() >= deadline)
        return true;
    next_deadline = dn_min(next_deadline, deadline);
    return false;
}

void dn_waiter_sleep(dn_waiter *waiter, dn_doorbell *doorbell, int64_t longest)
{
    waiter->nap = waiter->nap ? (int32_t)dn_min(8 * (int64_t)waiter->nap, DN_SECOND) : FIRST_NAP_NANOSECONDS;
    int64_t nap = dn_min(waiter->nap, longest);
    if (next_deadline != INT64_MAX) {
        int64_t left = next_deadline - dn_now();
        nap = left < 0 ? 0 : dn_min(nap, left);
        next_deadline = INT64_MAX;
    }
    atomic_fetch_add_explicit(&dn_counters->counts[DN_COUNT_SLEEPS], 1, memory_order_relaxed);
    void (*elsewhere)(uint32_t, int64_t) = dn_sleep_elsewhere;
    if (elsewhere)
        elsewhere(waiter->armed, nap);
    else
        dn_doorbell_sleep(doorbell, waiter->armed, nap);
    waiter->armed = 0;
}

DN_INLINE void hold_back(dn_waiter *waiter, dn_doorbell *doorbell)
{
    if (waiter->rounds++ < SPIN_ROUNDS && !dn_oversubscribed) {
        dn_relax();
    } else if (waiter->armed && dn_on_sleep) {
        if (next_deadline != INT64_MAX)
            waiter->quiet_since = 0;
        dn_on_sleep(waiter, doorbell);
    } else if (waiter->armed) {
        dn_waiter_sleep(waiter, doorbell, DN_SECOND);
    } else if (!is_patient(waiter) || !dn_yield()) {
        waiter->armed = dn_doorbell_arm(doorbell);
        for (int64_t end = dn_now() + LINGER_NANOSECONDS; dn_now() < end;)
            dn_relax();
    }
}

void dn_waiter_pause(dn_waiter *waiter, dn_doorbell *doorbell)
{
    int64_t began = dn_unlikely(dn_profiling) && waiter->rounds == 0 ? dn_now() : 0;
    hold_back(waiter, doorbell);
    if (dn_unlikely(dn_profiling))
        dn_on_pause(waiter, began);
}

void dn_back_off(unsigned *tries)
{
    enum { SPINS = 64, YIELDS = 1024, NAP_MICROSECONDS = 50 };
    if (++*tries < SPINS && !dn_oversubscribed)
        dn_relax();
    else if (*tries >= SPINS + YIELDS || !dn_yield())
        usleep(NAP_MICROSECONDS);
}
