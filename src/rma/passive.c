/* rma/passive.c: epochs in which the target takes no part: the lock of one target, and flushes. */
#include "rma/epoch.h"
#include "rma/lock.h"
#include "rma/remote.h"

static int check_locked(const dn_window *window, int rank)
{
    if (!dn_target_is_locked(&window->targets[rank]))
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d is not locked", rank);
    return MPI_SUCCESS;
}

/* Threads may lock different targets at once, so the epoch is entered under the window's lock. */
static int enter_lock_epoch(dn_window *window, int rank, dn_target_state state)
{
    if (window->epoch != DN_EPOCH_LOCK)
        dn_try(dn_epoch_check_none(window));
    if (window->targets[rank].state != DN_TARGET_CLOSED)
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d is already locked", rank);
    atomic_store_explicit(&window->targets[rank].state, state, memory_order_release);
    atomic_store_explicit(&window->epoch, DN_EPOCH_LOCK, memory_order_release);
    window->locked_targets++;
    return MPI_SUCCESS;
}

bool dn_epoch_take_lock(dn_window *window, int rank, bool exclusive, int64_t timeout)
{
    if (window->targets[rank].lock_words)
        return dn_target_lock(window, rank, exclusive, timeout);
    dn_remote_request_lock(window, rank, exclusive, timeout);
    return dn_remote_await_lock(window, rank);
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

    dn_lock_acquire(&window->lock);
    int error = enter_lock_epoch(window, rank, unchecked ? DN_TARGET_UNCHECKED : state);
    dn_lock_release(&window->lock);
    if (!error && !unchecked)
        dn_epoch_take_lock(window, rank, exclusive, 0);
    return error;
}

void dn_epoch_release_lock(dn_window *window, int rank)
{
    dn_target *target = &window->targets[rank];
    dn_target_state state = target->state;
    if (state != DN_TARGET_SHARED && state != DN_TARGET_EXCLUSIVE)
        return;
    if (target->lock_words)
        dn_target_unlock(window, rank, state == DN_TARGET_EXCLUSIVE);
    else
        dn_remote_unlock(window, rank, state == DN_TARGET_EXCLUSIVE);
}

int dn_window_unlock(dn_window *window, int rank)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    dn_try(check_locked(window, rank));
    if (window->epoch != DN_EPOCH_LOCK)
        return dn_error(MPI_ERR_RMA_SYNC, "rank %d was locked by MPI_Win_lock_all", rank);
    dn_epoch_release_lock(window, rank);
    int error = dn_epoch_finish_accesses(window, rank, false);

    dn_lock_acquire(&window->lock);
    atomic_store_explicit(&window->targets[rank].state, DN_TARGET_CLOSED, memory_order_release);
    if (--window->locked_targets == 0)
        atomic_store_explicit(&window->epoch, DN_EPOCH_NONE, memory_order_release);
    dn_lock_release(&window->lock);
    dn_window_keep_moving(window);
    return error;
}

int dn_window_flush(dn_window *window, int rank, bool locally)
{
    if (rank == MPI_PROC_NULL)
        return MPI_SUCCESS;
    dn_try(check_locked(window, rank));
    dn_window_keep_moving(window);
    return dn_epoch_finish_accesses(window, rank, locally);
}

int dn_window_flush_all(dn_window *window, bool locally)
{
    dn_epoch epoch = window->epoch;
    if (epoch != DN_EPOCH_LOCK && epoch != DN_EPOCH_LOCK_ALL)
        return dn_error(MPI_ERR_RMA_SYNC, "no rank is locked");
    dn_window_keep_moving(window);
    return dn_epoch_finish_accesses(window, DN_ALL_TARGETS, locally);
}

void dn_window_sync(dn_window *window)
{
    dn_window_keep_moving(window);
    atomic_thread_fence(memory_order_seq_cst);
}
