/* rma/epoch.c: what active and passive epochs have in common. */
#include "rma/epoch.h"

int dn_epoch_check_assertions(int assertions)
{
    int known =
        MPI_MODE_NOCHECK | MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    if (assertions & ~known)
        return dn_error(MPI_ERR_ASSERT, "assert is %d, which has bits that are no assertion", assertions);
    return MPI_SUCCESS;
}

int dn_epoch_check_none(const dn_window *window)
{
    static const char *const openers[] = {[DN_EPOCH_FENCE] = "MPI_Win_fence",
                                          [DN_EPOCH_START] = "MPI_Win_start",
                                          [DN_EPOCH_LOCK] = "MPI_Win_lock",
                                          [DN_EPOCH_LOCK_ALL] = "MPI_Win_lock_all"};
    const char *opener = openers[window->epoch];
    return opener ? dn_error(MPI_ERR_RMA_SYNC, "the epoch of %s is still open", opener) : MPI_SUCCESS;
}

int dn_epoch_admit(dn_window *window, dn_target *target)
{
    if (dn_target_is_open(window, target))
        return MPI_SUCCESS;
    if (target->state == DN_TARGET_AWAITING_POST) {
        dn_try(dn_wait_for(dn_reason_action(dn_target_peer(target), "call MPI_Win_post"),
                           dn_epoch_calls_have_news(&target->posts)));
        atomic_store_explicit(&target->state, DN_TARGET_STARTED, memory_order_release);
    }

    dn_lock_acquire(&window->lock);
    if (window->epoch == DN_EPOCH_AFTER_FENCE)
        dn_window_set_epoch(window, DN_EPOCH_FENCE);
    dn_lock_release(&window->lock);
    if (!dn_target_is_open(window, target))
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch is open on rank %d: use a fence, a start or a lock",
                        target->rank);
    return MPI_SUCCESS;
}

void dn_window_take_turn(dn_window *window)
{
    /* About a microsecond of the shortest calls. Polling in each would double their cost. */
    enum { CALLS_BETWEEN_POLLS = 127 };
    atomic_store_explicit(&window->calls_until_poll, CALLS_BETWEEN_POLLS, memory_order_relaxed);
    if (!atomic_load_explicit(&window->has_delivered, memory_order_relaxed)) {
        dn_progress_poll();
        return;
    }
    atomic_store_explicit(&window->has_delivered, false, memory_order_relaxed);
    dn_progress();
}
