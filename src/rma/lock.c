/* rma/lock.c: a phase-fair readers-writer lock that processes share.
 *
 * Every access is sequentially consistent: a waiter is counted before it looks at the lock, and a releaser
 * opens it before it looks at the count, so one of them sees the other. */
#include "rma/lock.h"

#include "p2p/active_message.h"
#include "progress/progress.h"

/* The lock word has three counts, each given here by its unit, and two flags. A rank is counted once. */
#define COUNT_LIMIT (UINT64_C(1) << 20)
#define READER UINT64_C(1)
#define WAITING_READER (READER * COUNT_LIMIT)
#define WAITING_WRITER (WAITING_READER * COUNT_LIMIT)
#define WRITER (WAITING_WRITER * COUNT_LIMIT)
#define PHASE (WRITER * 2) /* changes when a writer hands the lock to the waiting readers */

/* The low bits of the gate's time count how often it has been closed for the first waiting writer. */
enum { CLOSINGS = 63 };

/* A queue gives the lock to a rank that may not be running. With 8 ranks on 2 cores, an empty epoch took
 * 4 microseconds when waiters queued at once, and 0.15 when they competed first. */
enum { COMPETING_NANOSECONDS = 20 * 1000, OVERSUBSCRIBED_COMPETING_NANOSECONDS = 2 * 1000 * 1000 };

static uint64_t count_of(uint64_t word, uint64_t unit)
{
    return word / unit % COUNT_LIMIT;
}

static bool take_unless_contended(dn_lock_words *lock_words, bool exclusive)
{
    uint64_t obstacles = exclusive ? ~PHASE : WRITER | (COUNT_LIMIT - 1) * WAITING_WRITER;
    for (uint64_t word = lock_words->lock; !(word & obstacles);)
        if (atomic_compare_exchange_weak(&lock_words->lock, &word, word + (exclusive ? WRITER : READER)))
            return true;
    return false;
}

/* Closes the gate if it has been open for long enough. Gives the time at which it opens, or has opened. */
static int64_t come_to_gate(dn_lock_words *lock_words)
{
    int64_t now = dn_now(), gate = lock_words->gate, closed_again;
    do {
        int64_t closings = gate & CLOSINGS, next_length = DN_FIRST_LOCK_TIMEOUT << closings;
        if (now < gate + next_length / 2)
            return gate;
        closed_again = ((now + next_length) & ~(int64_t)CLOSINGS) + closings + 1;
    } while (!atomic_compare_exchange_weak(&lock_words->gate, &gate, closed_again));
    return closed_again;
}

static void join_queue(dn_lock_words *lock_words, dn_claim *claim)
{
    claim->is_queued = true;
    if (claim->exclusive) {
        claim->ticket = atomic_fetch_add(&lock_words->next_ticket, 1);
        atomic_fetch_add(&lock_words->lock, WAITING_WRITER);
        return;
    }
    uint64_t word = atomic_fetch_add(&lock_words->lock, WAITING_READER);
    claim->phase = word & PHASE;
    claim->gate_opens = dn_now();
    if (count_of(word, READER) > 0 && count_of(word, WAITING_WRITER) > 0) {
        int64_t opens = come_to_gate(lock_words);
        claim->gate_opens = dn_max(claim->gate_opens, opens);
    }
}

static dn_claim_stage press_as_writer(dn_lock_words *lock_words, const dn_claim *claim)
{
    if (lock_words->now_serving != claim->ticket)
        return DN_CLAIM_WAITING;
    for (uint64_t word = lock_words->lock; !(word & WRITER) && count_of(word, READER) == 0;)
        if (atomic_compare_exchange_weak(&lock_words->lock, &word, word - WAITING_WRITER + WRITER)) {
            lock_words->gate = 0;
            lock_words->now_serving = claim->ticket + 1;
            return DN_CLAIM_GRANTED;
        }
    return DN_CLAIM_WAITING;
}

/* Only a reader that has the lock can depend on a new one. Without such, a waiting writer goes first. */
static bool may_read(uint64_t word, const dn_claim *claim)
{
    if (word & WRITER)
        return false;
    return count_of(word, WAITING_WRITER) == 0 ||
           (count_of(word, READER) > 0 && dn_deadline_has_passed(claim->gate_opens));
}

static dn_claim_stage press_as_reader(dn_lock_words *lock_words, const dn_claim *claim)
{
    for (uint64_t word = lock_words->lock; (bool)(word & PHASE) == claim->phase;) {
        bool enters = may_read(word, claim);
        if (!enters && !(claim->timeout && dn_deadline_has_passed(claim->gate_opens + claim->timeout)))
            return DN_CLAIM_WAITING;
        if (atomic_compare_exchange_weak(&lock_words->lock, &word,
                                         word - WAITING_READER + (enters ? READER : 0)))
            return enters ? DN_CLAIM_GRANTED : DN_CLAIM_TIMED_OUT;
    }
    return DN_CLAIM_GRANTED;
}

static dn_claim_stage press(dn_lock_words *lock_words, dn_claim *claim)
{
    if (!claim->is_queued) {
        if (take_unless_contended(lock_words, claim->exclusive))
            return DN_CLAIM_GRANTED;
        if (!dn_deadline_has_passed(claim->queues_at))
            return DN_CLAIM_WAITING;
        join_queue(lock_words, claim);
    }
    return claim->exclusive ? press_as_writer(lock_words, claim) : press_as_reader(lock_words, claim);
}

dn_claim_stage dn_claim_press(dn_window *window, dn_claim *claim)
{
    dn_lock_words *lock_words = window->targets[claim->rank].lock_words,
                  *own = dn_window_own_target(window)->lock_words;
    if (claim->stage == DN_CLAIM_NEW) {
        if (take_unless_contended(lock_words, claim->exclusive))
            return claim->stage = DN_CLAIM_GRANTED;
        claim->queues_at =
            dn_now() + (dn_oversubscribed ? OVERSUBSCRIBED_COMPETING_NANOSECONDS : COMPETING_NANOSECONDS);
        own->awaited++;
        lock_words->waiters++;
    }
    claim->stage = press(lock_words, claim);
    if (claim->stage != DN_CLAIM_WAITING) {
        lock_words->waiters--;
        own->awaited--;
    }
    return claim->stage;
}

static DN_NOINLINE bool wait_for_lock(dn_window *window, int rank, bool exclusive, int64_t timeout)
{
    dn_claim claim = {.rank = rank, .exclusive = exclusive, .timeout = timeout};
    dn_wait_for(dn_reason_action(NULL, "unlock the window"),
                dn_claim_press(window, &claim) != DN_CLAIM_WAITING);
    return claim.stage == DN_CLAIM_GRANTED;
}

bool dn_target_lock(dn_window *window, int rank, bool exclusive, int64_t timeout)
{
    return dn_likely(take_unless_contended(window->targets[rank].lock_words, exclusive)) ||
           wait_for_lock(window, rank, exclusive, timeout);
}

static void leave_as_writer(dn_lock_words *lock_words)
{
    uint64_t word = lock_words->lock, next;
    do {
        uint64_t readers = count_of(word, WAITING_READER);
        next = word - WRITER;
        if (readers > 0)
            next = (next - readers * WAITING_READER + readers * READER) ^ PHASE;
    } while (!atomic_compare_exchange_weak(&lock_words->lock, &word, next));
}

static DN_NOINLINE void wake_waiters(dn_window *window)
{
    for (int rank = 0; rank < window->comm->size; rank++)
        if (window->targets[rank].lock_words && window->targets[rank].lock_words->awaited > 0)
            dn_control_message_wake(dn_comm_peer(window->comm, rank));
}

void dn_target_unlock(dn_window *window, int rank, bool exclusive)
{
    dn_lock_words *lock_words = window->targets[rank].lock_words;
    if (exclusive)
        leave_as_writer(lock_words);
    else if (count_of(atomic_fetch_sub(&lock_words->lock, READER), READER) > 1)
        return;
    if (dn_unlikely(lock_words->waiters > 0))
        wake_waiters(window);
}
