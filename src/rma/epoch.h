/* rma/epoch.h: the calls that open, close and flush epochs, and whether an access lies inside one.
 *
 * Assertions are checked, and only two are used: MPI_MODE_NOSUCCEED, and MPI_MODE_NOCHECK with a lock. */
#pragma once

#include "base/error.h"
#include "p2p/progress.h"
#include "rma/window.h"

/* Active target: active.c. */
int dn_window_fence(dn_window *window, int assertions);
int dn_window_post(dn_window *window, const dn_group *origins, int assertions);
int dn_window_start(dn_window *window, const dn_group *targets, int assertions);
int dn_window_complete(dn_window *window);
/* MPI_Win_test, or with a null `flag` MPI_Win_wait. */
int dn_window_wait(dn_window *window, int *flag);

/* Passive target: passive.c. */
int dn_window_lock(dn_window *window, int rank, int type, int assertions);
int dn_window_unlock(dn_window *window, int rank);
int dn_window_lock_all(dn_window *window, int assertions);
int dn_window_unlock_all(dn_window *window);
int dn_window_flush_fully(dn_window *window, int rank, bool locally); /* see dn_window_flush, below */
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
    dn_target_state state = target->state;
    return state >= DN_TARGET_UNCHECKED || state == DN_TARGET_LOCK_DEFERRED;
}

/* Finishes the accesses to a rank, or to DN_ALL_TARGETS: see dn_remote_flush. */
int dn_epoch_finish_accesses(dn_window *window, int rank, bool locally);

static inline void dn_window_note_stores(dn_window *window)
{
    atomic_store_explicit(&window->needs_flush, true, memory_order_relaxed);
}

/* For calls that programs repeat while they watch window memory, and that have nothing to wait for. Once in
 * so many, they make progress and give a crowded core away: every time would double the cost of a flush. */
DN_INLINE void dn_window_poll(dn_window *window)
{
    enum { CALLS_PER_POLL = 64 };
    unsigned calls = atomic_load_explicit(&window->polls, memory_order_relaxed) + 1;
    atomic_store_explicit(&window->polls, calls, memory_order_relaxed);
    if (dn_unlikely(calls % CALLS_PER_POLL == 0))
        dn_progress_poll();
}

/* Atomic instructions are finished when they return, so after those alone a flush needs no fence. */
DN_INLINE int dn_window_flush(dn_window *window, int rank, bool locally)
{
    if (dn_unlikely(rank < 0 || window->targets[rank].state < DN_TARGET_UNCHECKED ||
                    atomic_load_explicit(&window->needs_flush, memory_order_relaxed)))
        return dn_window_flush_fully(window, rank, locally);
    dn_window_poll(window);
    return MPI_SUCCESS;
}
