/* rma/lock.c: a phase-fair readers-writer lock that processes share.
 *
 * Every access is sequentially consistent: a waiter is counted before it looks at the lock, and a releaser
 * opens it before it looks at the count, so one of them sees the other. */
#include "rma/lock.h"

#include "rma/command.h"

/* The lock word has three counts, each given here by its unit, and two flags. A rank is counted once. */
#define COUNT_LIMIT (UINT64_C(1) << 20)
#define READER UINT64_C(1)
#define WAITING_READER (READER * COUNT_LIMIT)
#define WAITING_WRITER (WAITING_READER * COUNT_LIMIT)
#define WRITER (WAITING_WRITER * COUNT_LIMIT)
#define PHASE (WRITER * 2) /* changes when a writer hands the lock to the waiting readers */

/* In a domain's `sharers`, above their count. It stays set. */
#define HAS_HAD_WRITER (1U << 31)

/* The low bits of the gate's time count how often it has been closed for the first waiting writer. */
enum { CLOSINGS = 63 };

/* A queue gives the lock to a rank that may not be running. With 8 ranks on 2 cores, an empty epoch took
 * 4 microseconds when waiters queued at once, and 0.15 when they competed first. */
enum { COMPETING_NANOSECONDS = 20 * 1000, OVERSUBSCRIBED_COMPETING_NANOSECONDS = 2 * 1000 * 1000 };

static uint64_t count_of(uint64_t word, uint64_t unit)
{
    return word / unit % COUNT_LIMIT;
}

static bool has_sharers(const dn_window *window)
{
    return window->domain.words->sharers & ~HAS_HAD_WRITER;
}

static bool has_readers(const dn_claim *claim, uint64_t word)
{
    return count_of(word, READER) > 0 || has_sharers(claim->target->window);
}

/* A writer's first step. True if the domain has no sharers, in which case it never will. */
static bool shut_out_sharers(const dn_window *window)
{
    atomic_uint *sharers = &window->domain.words->sharers;
    if (dn_likely(*sharers == HAS_HAD_WRITER))
        return true;
    *sharers |= HAS_HAD_WRITER;
    return !has_sharers(window);
}

static bool take_unless_contended(dn_lock_words *lock_words, bool exclusive)
{
    uint64_t obstacles = exclusive ? ~PHASE : WRITER | (COUNT_LIMIT - 1) * WAITING_WRITER;
    for (uint64_t word = lock_words->lock; !(word & obstacles);)
        if (atomic_compare_exchange_weak(&lock_words->lock, &word, word + (exclusive ? WRITER : READER)))
            return true;
    return false;
}

DN_INLINE bool try_to_take(const dn_target *target, bool exclusive)
{
    return (!exclusive || shut_out_sharers(target->window)) &&
           take_unless_contended(target->lock_words, exclusive);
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

/* Else the leader would lend its share to new readers for as long as their epochs overlap. */
static void warn_leader(dn_window *window)
{
    const dn_domain *domain = &window->domain;
    if (domain->words->is_lent && atomic_exchange(&domain->words->is_lent, false))
        dn_command_send(window, dn_domain_leader(window, domain->number),
                        &(dn_command){.kind = DN_COMMAND_WRITER_WAITS}, NULL, 0, 0);
}

static void join_queue(dn_lock_words *lock_words, dn_claim *claim)
{
    claim->is_queued = true;
    if (claim->exclusive) {
        claim->ticket = atomic_fetch_add(&lock_words->next_ticket, 1);
        atomic_fetch_add(&lock_words->lock, WAITING_WRITER);
        warn_leader(claim->target->window);
        return;
    }
    uint64_t word = atomic_fetch_add(&lock_words->lock, WAITING_READER);
    claim->phase = word & PHASE;
    claim->gate_opens = dn_now();
    if (has_readers(claim, word) && count_of(word, WAITING_WRITER) > 0) {
        int64_t opens = come_to_gate(lock_words);
        claim->gate_opens = dn_max(claim->gate_opens, opens);
    }
}

static dn_claim_stage press_as_writer(dn_lock_words *lock_words, const dn_claim *claim)
{
    if (lock_words->now_serving != claim->ticket)
        return DN_CLAIM_WAITING;
    for (uint64_t word = lock_words->lock; !(word & WRITER) && !has_readers(claim, word);)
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
           (has_readers(claim, word) && dn_deadline_has_passed(claim->gate_opens));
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
        if (try_to_take(claim->target, claim->exclusive))
            return DN_CLAIM_GRANTED;
        if (!dn_deadline_has_passed(claim->queues_at))
            return DN_CLAIM_WAITING;
        join_queue(lock_words, claim);
    }
    return claim->exclusive ? press_as_writer(lock_words, claim) : press_as_reader(lock_words, claim);
}

/* Relaxed: it only tells a waiter whom to name. */
static void note_holder(dn_lock_words *lock_words, int rank)
{
    atomic_store_explicit(&lock_words->holder, rank + 1, memory_order_relaxed);
}

static void count_waiter(const dn_target *target, int change)
{
    target->window->own->lock_words->awaited += change;
    target->lock_words->waiters += change;
}

dn_claim_stage dn_claim_press(dn_claim *claim)
{
    const dn_target *target = claim->target;
    if (claim->stage == DN_CLAIM_NEW && try_to_take(target, claim->exclusive)) {
        claim->stage = DN_CLAIM_GRANTED;
    } else {
        if (claim->stage == DN_CLAIM_NEW) {
            claim->queues_at =
                dn_now() + (dn_oversubscribed ? OVERSUBSCRIBED_COMPETING_NANOSECONDS : COMPETING_NANOSECONDS);
            count_waiter(target, 1);
        }
        claim->stage = press(target->lock_words, claim);
        if (claim->stage != DN_CLAIM_WAITING)
            count_waiter(target, -1);
    }
    if (claim->stage == DN_CLAIM_GRANTED)
        note_holder(target->lock_words, claim->claimant);
    return claim->stage;
}

/* Of several readers, only the last to come is known. */
static dn_wait_reason lock_reason(const dn_target *target)
{
    int holder = atomic_load_explicit(&target->lock_words->holder, memory_order_relaxed) - 1;
    return dn_reason_action(holder < 0 ? NULL : dn_comm_peer(target->window->comm, holder),
                            "unlock the window");
}

static bool is_decided(dn_claim *claim)
{
    dn_am_lock();
    dn_claim_stage stage = dn_claim_press(claim);
    dn_am_unlock();
    return stage != DN_CLAIM_WAITING;
}

static DN_NOINLINE int await_lock(const dn_target *target, bool exclusive, int64_t timeout, bool *is_granted)
{
    int rank = target->window->comm->rank;
    dn_claim claim = {.target = target, .claimant = rank, .exclusive = exclusive, .timeout = timeout};
    int error = dn_wait_for(lock_reason(target), is_decided(&claim));
    *is_granted = claim.stage == DN_CLAIM_GRANTED;
    return error;
}

int dn_target_lock(const dn_target *target, bool exclusive, int64_t timeout, bool *is_granted)
{
    if (dn_unlikely(!try_to_take(target, exclusive)))
        return await_lock(target, exclusive, timeout, is_granted);
    note_holder(target->lock_words, target->window->comm->rank);
    *is_granted = true;
    return MPI_SUCCESS;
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

/* True if there are waiters to wake. */
DN_INLINE bool leave(dn_lock_words *lock_words, int holder, bool exclusive)
{
    if (atomic_load_explicit(&lock_words->holder, memory_order_relaxed) == holder + 1)
        note_holder(lock_words, -1);
    if (exclusive)
        leave_as_writer(lock_words);
    else if (count_of(atomic_fetch_sub(&lock_words->lock, READER), READER) > 1)
        return false;
    return dn_unlikely(lock_words->waiters > 0);
}

/* With dn_am_lock held. A member of another job may be a remote peer, though it is on this node. */
static DN_NOINLINE void wake_waiters(const dn_window *window)
{
    const dn_domain *domain = &window->domain;
    for (int member = 0; member < domain->members->size; member++) {
        if (domain->words->members[member].awaited == 0)
            continue;
        dn_peer *peer = dn_group_peer(domain->members, member);
        if (dn_peer_is_local(peer))
            dn_peer_wake(peer);
        else
            dn_am_send_locked(peer, &(dn_am){.kind = DN_AM_WAKE});
    }
}

void dn_target_unlock_locked(const dn_target *target, int holder, bool exclusive)
{
    if (leave(target->lock_words, holder, exclusive))
        wake_waiters(target->window);
}

void dn_target_unlock(const dn_target *target, bool exclusive)
{
    if (!leave(target->lock_words, target->window->comm->rank, exclusive))
        return;
    dn_am_lock();
    wake_waiters(target->window);
    dn_am_unlock();
}

static void unshare_first(const dn_window *window, int count)
{
    bool has_waiters = false;
    for (int member = 0; member < count; member++)
        has_waiters |= leave(&window->domain.words->members[member], window->comm->rank, false);
    if (has_waiters)
        wake_waiters(window);
}

dn_domain_share dn_domain_try_share(const dn_window *window)
{
    dn_domain_words *words = window->domain.words;
    for (unsigned sharers = words->sharers; !(sharers & HAS_HAD_WRITER);)
        if (atomic_compare_exchange_weak(&words->sharers, &sharers, sharers + 1))
            return DN_SHARE_BY_WORD;
    for (int member = 0; member < window->domain.members->size; member++)
        if (!take_unless_contended(&words->members[member], false)) {
            unshare_first(window, member);
            return DN_SHARE_NONE;
        }
    return DN_SHARE_OF_EACH_LOCK;
}

void dn_domain_unshare(const dn_window *window, dn_domain_share share)
{
    if (share == DN_SHARE_OF_EACH_LOCK)
        unshare_first(window, window->domain.members->size);
    else if (share == DN_SHARE_BY_WORD && --window->domain.words->sharers == HAS_HAD_WRITER)
        wake_waiters(window);
}
