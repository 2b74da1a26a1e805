/* progress/progress.c: rounds of progress, and a wait's way from spinning to sleeping. */
#include "progress/progress.h"

#include "base/counters.h"
#include "base/error.h"
#include "progress/source.h"
#include "transport/liveness.h"

enum {
    /* About 20 microseconds: longer than a peer takes to copy one piece of a large message. */
    SPIN_ROUNDS = 512,
    /* Most waits for a local peer are over by then, and so never work out their reason. */
    ROUNDS_BEFORE_REASON = 5,
    /* Being woken costs 30 to 100 microseconds, which is a tenth of a wait this long at most. */
    YIELD_NANOSECONDS = 1000 * 1000,
    /* Oversubscribed ranks take turns, so a wait is counted in turns. Longer ones would only slow the rest.
     */
    OVERSUBSCRIBED_YIELDS = 24,
    ROUNDS_BETWEEN_LOOKS_AT_PEERS = 64,
    /* Not the last of them, since the count may rise by two. */
    ROUND_OF_LOOK_AT_PEERS = ROUNDS_BETWEEN_LOOKS_AT_PEERS - 2,
    FIRST_NAP_NANOSECONDS = 10 * 1000 * 1000,
};

dn_observer_table dn_observer;
_Thread_local unsigned dn_calls_without_waiting;
static _Thread_local int64_t next_deadline = INT64_MAX;

/* ---- Rounds ---- */

static inline unsigned open_sources(void)
{
    return atomic_load_explicit(&dn_open_sources, memory_order_relaxed);
}

DN_INLINE bool poll_sources(unsigned needed, dn_look look, bool was_away)
{
    bool moved = dn_sources[DN_SOURCE_QUEUES]->poll(look);
    if (open_sources())
        moved |= dn_sources_poll(moved ? needed | 1U << DN_SOURCE_HOOKS : needed, look, was_away);
    return moved;
}

DN_INLINE bool do_round(unsigned needed, dn_look look, bool was_away)
{
    dn_background_note_presence();
    dn_sources_flush();
    return poll_sources(needed, look, was_away);
}

bool dn_progress_round_of_helper(dn_look look)
{
    return poll_sources(DN_ALL_SOURCES, look, false);
}

bool dn_progress(void)
{
    return do_round(DN_ALL_SOURCES, DN_LOOK_WIDELY, false);
}

bool dn_progress_fully(void)
{
    return do_round(DN_ALL_SOURCES, DN_LOOK_AT_ALL, false);
}

bool dn_progress_briefly(void)
{
    dn_background_note_presence();
    return poll_sources(0, DN_LOOK_BRIEFLY, true);
}

void dn_progress_beside_queues(void)
{
    dn_background_note_presence();
    if (open_sources())
        dn_sources_poll(0, DN_LOOK_BRIEFLY, true);
}

bool dn_progress_poll(void)
{
    enum {
        POLLS_BEFORE_ALL_SOURCES = 8, /* a local peer answers sooner */
        POLLS_BETWEEN_RESTS = 64,
        POLLS_BETWEEN_YIELDS =
            1024, /* even with a core for each rank, threads or other jobs may want this one */
    };
    static _Thread_local unsigned polls; /* in a row that found nothing */
    bool needs_all = polls >= POLLS_BEFORE_ALL_SOURCES || dn_oversubscribed;
    bool needs_clock = !needs_all && open_sources() & ~(1U << DN_SOURCE_HOOKS);
    if (do_round(needs_all ? DN_ALL_SOURCES : 1U << DN_SOURCE_HOOKS, DN_LOOK_BRIEFLY, needs_clock)) {
        polls = 0;
        return true;
    }
    if (++polls % POLLS_BETWEEN_RESTS == 0) {
        dn_sources[DN_SOURCE_QUEUES]->rest();
        dn_sources[DN_SOURCE_QUEUES]->call_absent(DN_CALLER_POLLS);
        if (dn_observer.polls_in_vain)
            dn_observer.polls_in_vain();
    }
    if (dn_oversubscribed)
        dn_back_off(&(unsigned){0});
    else if (polls % POLLS_BETWEEN_YIELDS == 0)
        dn_yield();
    if (dn_unlikely(dn_observer.paused))
        dn_observer.paused(NULL, 0);
    return false;
}

/* ---- Pauses ---- */

bool dn_deadline_has_passed(int64_t deadline)
{
    if (dn_now() >= deadline)
        return true;
    next_deadline = dn_min(next_deadline, deadline);
    return false;
}

void dn_waiter_nap(dn_waiter *waiter, int64_t longest)
{
    waiter->nap = waiter->nap ? (int32_t)dn_min(8 * (int64_t)waiter->nap, DN_SECOND) : FIRST_NAP_NANOSECONDS;
    int64_t nap = dn_min(waiter->nap, longest);
    if (next_deadline != INT64_MAX) {
        int64_t left = next_deadline - dn_now();
        nap = left < 0 ? 0 : dn_min(nap, left);
        next_deadline = INT64_MAX;
    }
    if (dn_open_sources & 1U << DN_SOURCE_NETWORK)
        dn_sources[DN_SOURCE_NETWORK]->sleep(waiter->armed, nap);
    else
        dn_doorbell_sleep(dn_this_doorbell, waiter->armed, nap);
    waiter->armed = 0;
}

void dn_waiter_sleep(dn_waiter *waiter, int64_t longest)
{
    atomic_fetch_add_explicit(&dn_counters->counts[DN_COUNT_SLEEPS], 1, memory_order_relaxed);
    dn_background_note_sleep(true);
    dn_waiter_nap(waiter, longest);
    dn_background_note_sleep(false);
}

/* The launcher ends a job of which a rank dies, and the network one that loses a remote peer. */
bool dn_reason_has_dead_peer(const dn_wait_reason *reason)
{
    dn_peer *peer = reason->peer;
    if (reason->failure != DN_FAILS_IF_PEER_DIES || !dn_peer_is_local(peer) || dn_peer_fate(peer) != DN_DIED)
        return false;
    peer->control_block->has_exited = true; /* a killed process could not say so */
    return true;
}

static DN_NOINLINE int sleep_or_fail(dn_waiter *waiter)
{
    const dn_wait_reason *reason = waiter->reason;
    bool is_worth_asking = waiter->nap || (reason->peer && dn_peer_has_exited(reason->peer));
    if (is_worth_asking && dn_reason_has_dead_peer(reason)) {
        /* What it sent before it died may have come since the last look, so there is one more. */
        if (waiter->dead_peer == reason->peer)
            return dn_error(MPI_ERR_PROC_ABORTED, "rank %d of a connected job has ended without finalizing",
                            dn_name_rank(reason->peer->name));
        waiter->dead_peer = reason->peer;
        return MPI_SUCCESS;
    }
    dn_sources[DN_SOURCE_QUEUES]->rest();
    if (dn_observer.sleep)
        return dn_observer.sleep(waiter, !waiter->nap || next_deadline != INT64_MAX);
    dn_waiter_sleep(waiter, DN_SECOND);
    return MPI_SUCCESS;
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

/* One pause of a wait that has outlasted its first spin. False when it is time to sleep instead. */
static bool pause_awake(dn_waiter *waiter)
{
    if (waiter->keeps_core)
        waiter->keeps_core = !dn_borrower && dn_keep_core();
    else if (!is_patient(waiter))
        return false;
    else if (dn_yield())
        return true;
    else
        waiter->keeps_core = dn_start_keeping_core();
    return waiter->keeps_core;
}

static DN_NOINLINE void yield_or_sleep(dn_waiter *waiter)
{
    waiter->needed_sources = DN_ALL_SOURCES;
    if (waiter->armed) {
        waiter->error = (uint8_t)sleep_or_fail(waiter);
    } else if (!pause_awake(waiter)) {
        waiter->armed = dn_doorbell_arm_and_linger(dn_this_doorbell);
    }
    waiter->wants_reason = waiter->armed;
}

DN_INLINE void hold_back(dn_waiter *waiter)
{
    if (waiter->rounds++ >= SPIN_ROUNDS || dn_oversubscribed)
        yield_or_sleep(waiter);
    else if (dn_likely(!dn_borrower) || !dn_yield_to_borrower())
        dn_relax();
}

static DN_NOINLINE void pause_observed(dn_waiter *waiter)
{
    enum { SPINS_BETWEEN_REASONS = 64 };
    int64_t began = waiter->rounds == 0 ? dn_now() : 0;
    hold_back(waiter);
    dn_observer.paused(waiter, began);
    waiter->wants_reason |= dn_oversubscribed || waiter->rounds % SPINS_BETWEEN_REASONS == 1;
}

void dn_waiter_pause(dn_waiter *waiter)
{
    if (dn_unlikely(dn_observer.paused))
        pause_observed(waiter);
    else
        hold_back(waiter);
}

/* ---- Waits ---- */

DN_INLINE bool advance(dn_waiter *waiter, bool was_away)
{
    if (do_round(waiter->needed_sources, waiter->armed ? DN_LOOK_BEFORE_SLEEP : DN_LOOK_BRIEFLY, was_away)) {
        *waiter = (dn_waiter){0};
        return true;
    }
    dn_waiter_pause(waiter);
    if (dn_unlikely(waiter->rounds % ROUNDS_BETWEEN_LOOKS_AT_PEERS >= ROUND_OF_LOOK_AT_PEERS))
        waiter->wants_reason = true;
    if (open_sources()) {
        waiter->wants_reason |= !waiter->needed_sources && waiter->rounds >= ROUNDS_BEFORE_REASON;
        /* Spinning is counted in rounds, and polling more than the queues makes them longer. */
        waiter->rounds += !dn_oversubscribed && waiter->needed_sources & open_sources();
    }
    return waiter->error == MPI_SUCCESS;
}

bool dn_waiter_advance(dn_waiter *waiter)
{
    return advance(waiter, false);
}

/* A plain message needs no hook, and one between local peers no network. */
static unsigned sources_needed_for(const dn_wait_reason *reason)
{
    unsigned needed = DN_ALL_SOURCES;
    if (reason->ends_with_any)
        return needed;
    if (reason->kind == DN_REASON_SENDER || reason->kind == DN_REASON_RECEIVER)
        needed &= ~(1U << DN_SOURCE_HOOKS);
    if (reason->peer && dn_peer_is_local(reason->peer))
        needed &= ~(1U << DN_SOURCE_NETWORK);
    return needed;
}

static void call_absent_peers(const dn_wait_reason *reason, const dn_waiter *waiter)
{
    dn_sources[DN_SOURCE_QUEUES]->call_absent(waiter->armed ? DN_CALLER_SLEEPS : DN_CALLER_SPINS);
    if (sources_needed_for(reason) & 1U << DN_SOURCE_HOOKS)
        dn_absence_look_at_hooks(reason->peer);
}

bool dn_waiter_advance_for(dn_wait_reason reason, dn_waiter *waiter)
{
    if (waiter->armed || waiter->rounds >= ROUND_OF_LOOK_AT_PEERS)
        call_absent_peers(&reason, waiter);
    bool is_first = !waiter->needed_sources; /* the program may have computed for long before this wait */
    waiter->needed_sources |= sources_needed_for(&reason);
    waiter->wants_reason = false;
    waiter->reason = &reason;
    bool goes_on = advance(waiter, is_first && open_sources() & ~waiter->needed_sources);
    waiter->reason = NULL;
    return goes_on;
}
