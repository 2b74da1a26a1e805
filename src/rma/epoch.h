/* rma/epoch.h: the calls that open, close and flush epochs, and whether an access lies inside one.
 *
 * Assertions are checked, and only two are used: MPI_MODE_NOSUCCEED, and MPI_MODE_NOCHECK with a lock. */
#pragma once

#include "base/error.h"
#include "progress/progress.h"
#include "rma/window.h"

/* Active target: active.c. */
int dn_window_fence(dn_window *window, int assertions);
int dn_window_post(dn_window *window, const dn_group *origins, int assertions);
int dn_window_start(dn_window *window, const dn_group *targets, int assertions);
int dn_window_complete(dn_window *window);
/* MPI_Win_test, or with a null `flag` MPI_Win_wait. */
int dn_window_wait(dn_window *window, int *flag);

/* Passive target: passive.c and lock_all.c. */
int dn_window_lock(dn_window *window, int rank, int type, int assertions);
int dn_window_unlock(dn_window *window, int rank);
int dn_window_lock_all(dn_window *window, int assertions);
int dn_window_unlock_all(dn_window *window);
int dn_window_flush(dn_window *window, int rank, bool locally);
int dn_window_flush_all(dn_window *window, bool locally);
void dn_window_sync(dn_window *window);

/* ---- For rma/ itself. ---- */

int dn_epoch_check_assertions(int assertions);

/* Fails inside an access epoch. */
int dn_epoch_check_none(const dn_window *window);

/* Fails outside an access epoch on that rank. Inside, does what was put off until the first access. */
int dn_epoch_admit(dn_window *window, int rank);

/* Whether dn_epoch_admit would succeed with nothing to do. */
DN_INLINE bool dn_target_is_open(const dn_window *window, const dn_target *target)
{
    return dn_likely(target->state >= DN_TARGET_STARTED) || window->epoch == DN_EPOCH_FENCE;
}

DN_INLINE bool dn_target_is_locked(const dn_target *target)
{
    return target->state >= DN_TARGET_UNCHECKED;
}

/* Takes the lock of any target. False if the timeout, which is as in dn_claim, has run out. */
bool dn_epoch_take_lock(dn_window *window, int rank, bool exclusive, int64_t timeout);

/* Gives up the lock that the target's state says this rank has, if any. Accesses need not have finished:
 * those on the spot have, and rma/remote.h keeps the others before the unlock. */
void dn_epoch_release_lock(dn_window *window, int rank);

/* Ends the access epoch: finishes every access, and gives up every lock. */
int dn_epoch_release_all(dn_window *window);

/* Finishes the accesses to a rank, or to DN_ALL_TARGETS: see dn_remote_flush. */
int dn_epoch_finish_accesses(dn_window *window, int rank, bool locally);

static inline void dn_window_note_stores(dn_window *window)
{
    atomic_store_explicit(&window->needs_flush, true, memory_order_relaxed);
}

/* Counts a call that programs repeat while they watch window memory, and that has nothing to wait for. False,
 * without counting, once in so many: that call must use dn_window_poll. */
DN_INLINE bool dn_window_skip_poll(dn_window *window)
{
    unsigned left = atomic_load_explicit(&window->calls_until_poll, memory_order_relaxed);
    if (dn_unlikely(left == 0))
        return false;
    atomic_store_explicit(&window->calls_until_poll, left - 1, memory_order_relaxed);
    return true;
}

/* Counts such a call, and when it is time makes progress and gives an oversubscribed core away. */
void dn_window_poll(dn_window *window);

/* A process that only watches its own memory must still serve those who would change it. */
static inline void dn_window_keep_moving(dn_window *window)
{
    if (window->remote)
        dn_progress();
    dn_window_poll(window);
}

/* Whether a flush has nothing to do. Atomic instructions are finished when they return, so after those alone
 * it needs no fence. Any rank may be asked about. */
DN_INLINE bool dn_window_skip_flush(dn_window *window, int rank)
{
    return dn_likely((unsigned)rank < window->mapped_targets) &&
           dn_likely(window->targets[rank].state >= DN_TARGET_UNCHECKED) &&
           dn_likely(!atomic_load_explicit(&window->needs_flush, memory_order_relaxed)) &&
           dn_window_skip_poll(window);
}
