/* rma/passive.c: epochs in which the target takes no part: the lock of one target, and flushes. */
#include "base/tsan.h"
#include "rma/epoch.h"
#include "rma/lock.h"
#include "rma/origin.h"

DN_INLINE int check_locked(const dn_window *window, const dn_target *target)
{
    if (!dn_target_is_locked(window, target))
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d is not locked", target->rank);
    return MPI_SUCCESS;
}

/* Threads may lock different targets at once, so these two need the window's lock. */
static int enter_lock_epoch(dn_window *window, dn_target *target, dn_target_state state)
{
    if (window->epoch != DN_EPOCH_LOCK)
        dn_try(dn_epoch_check_none(window));
    if (target->state != DN_TARGET_CLOSED)
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d is already locked", target->rank);
    atomic_store_explicit(&target->state, state, memory_order_release);
    dn_window_set_epoch(window, DN_EPOCH_LOCK);
    dn_list_append(&window->locked, &target->locked);
    return MPI_SUCCESS;
}

DN_INLINE void leave_lock_epoch(dn_window *window, dn_target *target)
{
    atomic_store_explicit(&target->state, DN_TARGET_CLOSED, memory_order_release);
    dn_list_remove(&window->locked, &target->locked);
    if (dn_list_is_empty(&window->locked))
        dn_window_set_epoch(window, DN_EPOCH_NONE);
}

int dn_epoch_take_lock(dn_target *target, bool exclusive, int64_t timeout, bool *is_granted)
{
    if (!target->lock_words)
        return dn_origin_lock(target, exclusive, timeout, is_granted);
    dn_try(dn_target_lock(target, exclusive, timeout, is_granted));
    dn_tsan_acquire(); /* another thread may have served the last holder's commands */
    return MPI_SUCCESS;
}

int dn_epoch_release_lock(dn_target *target, bool exclusive)
{
    if (!target->lock_words)
        return dn_origin_unlock(target, exclusive);
    int error = dn_epoch_finish_accesses(target->window, target, false);
    dn_tsan_release();
    dn_target_unlock(target, exclusive);
    return error;
}

int dn_window_lock(dn_window *window, int rank, int type, int assertions)
{
    if (type != MPI_LOCK_EXCLUSIVE && type != MPI_LOCK_SHARED)
        return dn_error(MPI_ERR_LOCKTYPE, "lock_type is %d, not MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED", type);
    dn_try(dn_epoch_check_assertions(assertions));
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    bool exclusive = type == MPI_LOCK_EXCLUSIVE, unchecked = assertions & MPI_MODE_NOCHECK;
    dn_target_state state = exclusive ? DN_TARGET_EXCLUSIVE : DN_TARGET_SHARED;

    dn_target *target = dn_window_target(window, rank);
    dn_lock_acquire(&window->lock);
    int error = enter_lock_epoch(window, target, unchecked ? DN_TARGET_UNCHECKED : state);
    dn_lock_release(&window->lock);
    if (error || unchecked)
        return error;

    bool is_granted;
    error = dn_epoch_take_lock(target, exclusive, 0, &is_granted);
    if (error) {
        dn_lock_acquire(&window->lock);
        leave_lock_epoch(window, target);
        dn_lock_release(&window->lock);
    }
    return error;
}

int dn_window_unlock(dn_window *window, int rank)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    dn_target *target = dn_window_target(window, rank);
    dn_try(check_locked(window, target));
    if (window->epoch != DN_EPOCH_LOCK)
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d was locked by MPI_Win_lock_all", rank);
    bool is_held = target->state != DN_TARGET_UNCHECKED;
    int error = is_held ? dn_epoch_release_lock(target, target->state == DN_TARGET_EXCLUSIVE) : MPI_SUCCESS;
    if (!is_held || !target->lock_words)
        error = dn_first_error(error, dn_epoch_finish_accesses(window, target, false));

    dn_lock_acquire(&window->lock);
    leave_lock_epoch(window, target);
    dn_lock_release(&window->lock);
    dn_window_keep_moving(window);
    return error;
}

int dn_epoch_end(dn_window *window)
{
    if (window->epoch == DN_EPOCH_LOCK_ALL)
        return dn_window_unlock_all(window);
    int error = dn_epoch_finish_accesses(window, NULL, false);
    dn_list_each (link, &window->locked)
        error =
            dn_first_error(error, dn_window_unlock(window, dn_container_of(link, dn_target, locked)->rank));
    dn_window_set_epoch(window, DN_EPOCH_NONE);
    return error;
}

int dn_window_flush(dn_window *window, int rank, bool locally)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    dn_target *target = dn_window_target(window, rank);
    dn_try(check_locked(window, target));
    dn_try(dn_epoch_finish_accesses(window, target, locally));
    dn_window_keep_moving(window);
    return MPI_SUCCESS;
}

int dn_window_flush_all(dn_window *window, bool locally)
{
    dn_epoch epoch = window->epoch;
    if (epoch != DN_EPOCH_LOCK && epoch != DN_EPOCH_LOCK_ALL)
        return dn_error(MPI_ERR_RMA_SYNC, "no rank is locked");
    dn_try(dn_epoch_finish_accesses(window, NULL, locally));
    dn_window_keep_moving(window);
    return MPI_SUCCESS;
}

void dn_window_sync(dn_window *window)
{
    dn_window_keep_moving(window);
    atomic_thread_fence(memory_order_seq_cst);
}
