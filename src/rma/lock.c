/* rma/lock.c: a readers-writer lock that processes share.
 *
 * Every access is sequentially consistent: a waiter is counted before it looks at the lock, and a releaser
 * opens it before it looks at the count, so one of them sees the other. */
#include "rma/lock.h"

#include "p2p/aside.h"
#include "p2p/progress.h"

enum {
    HELD_ALONE = -1,
    /* Long enough for a sleeping waiter to wake, and for short epochs to end. */
    YIELDING_NANOSECONDS = 2 * 1000 * 1000,
};

static bool try_take(dn_guard *guard, bool exclusive)
{
    int holders = atomic_load(&guard->holders);
    while (exclusive ? holders == 0 : holders != HELD_ALONE)
        if (atomic_compare_exchange_weak(&guard->holders, &holders, exclusive ? HELD_ALONE : holders + 1))
            return true;
    return false;
}

static bool keeps_yielding(dn_guard *guard, dn_claim *claim)
{
    if (atomic_load(&guard->waiters) == 0)
        return false;
    if (claim->stage == DN_CLAIM_NEW) {
        claim->turn = atomic_load(&guard->turns);
        claim->deadline = dn_now() + YIELDING_NANOSECONDS;
    }
    dn_back_off(&claim->tries);
    return atomic_load(&guard->turns) == claim->turn && dn_now() < claim->deadline;
}

dn_claim_stage dn_claim_press(dn_window *window, dn_claim *claim)
{
    dn_guard *guard = window->targets[claim->rank].guard, *own = dn_window_own_target(window)->guard;
    if (claim->stage != DN_CLAIM_WAITING) {
        if (keeps_yielding(guard, claim))
            return claim->stage = DN_CLAIM_YIELDING;
        if (try_take(guard, claim->exclusive))
            return claim->stage = DN_CLAIM_GRANTED;
        atomic_fetch_add(&own->awaited, 1);
        atomic_fetch_add(&guard->waiters, 1);
    }
    if (!try_take(guard, claim->exclusive))
        return claim->stage = DN_CLAIM_WAITING;
    atomic_fetch_add(&guard->turns, 1);
    atomic_fetch_sub(&guard->waiters, 1);
    atomic_fetch_sub(&own->awaited, 1);
    return claim->stage = DN_CLAIM_GRANTED;
}

void dn_target_lock(dn_window *window, int rank, bool exclusive)
{
    dn_claim claim = {.rank = rank, .exclusive = exclusive};
    for (dn_waiter waiter = {0}; dn_claim_press(window, &claim) != DN_CLAIM_GRANTED;) {
        if (claim.stage == DN_CLAIM_YIELDING)
            dn_progress();
        else
            dn_progress_or_pause_for(dn_need_deed(NULL, "unlock the window"), &waiter);
    }
}

void dn_target_unlock(dn_window *window, int rank, bool exclusive)
{
    dn_guard *guard = window->targets[rank].guard;
    int mine = exclusive ? HELD_ALONE : 1;
    if (atomic_fetch_sub(&guard->holders, mine) != mine || atomic_load(&guard->waiters) == 0)
        return;
    for (int other = 0; other < window->comm->size; other++)
        if (window->targets[other].guard && atomic_load(&window->targets[other].guard->awaited) > 0)
            dn_aside_wake(dn_comm_peer(window->comm, other));
}

/* Gives the first rank whose lock is held alone, having taken those before it, or else the window's size. */
static int share_in_order(dn_window *window, int held)
{
    int rank = 0;
    for (; rank < window->comm->size; rank++) {
        dn_guard *guard = window->targets[rank].guard;
        if (rank == held || !guard)
            continue;
        for (dn_claim claim = {0}; keeps_yielding(guard, &claim);)
            claim.stage = DN_CLAIM_YIELDING;
        if (!try_take(guard, false))
            break;
    }
    return rank;
}

/* Holds nothing while it waits: whoever has one lock alone may need another before letting go. */
void dn_targets_lock_all(dn_window *window)
{
    for (int held = window->comm->rank;;) {
        dn_target_lock(window, held, false);
        int blocked = share_in_order(window, held);
        if (blocked == window->comm->size)
            return;
        for (int rank = 0; rank < window->comm->size; rank++)
            if ((rank < blocked && window->targets[rank].guard) || rank == held)
                dn_target_unlock(window, rank, false);
        held = blocked;
    }
}
