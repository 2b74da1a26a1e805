/* rma/lock_all.c: the epoch of MPI_Win_lock_all, which shares the lock of every target.
 *
 * It gets them all at once from rma/lock_tree.h, unless a writer is in the way. Then it queues for each in
 * turn.
 *
 * A writer may need a second lock before it lets go of its first. So while this rank holds some locks, it
 * waits for another only so long. Then it gives them all back, and tries again later. For the same reason no
 * lock is put off until the first access, after which none could be given back. */
#include "rma/epoch.h"
#include "rma/lock.h"
#include "rma/lock_tree.h"

/* The locks that one try has got: the first `count`, from the lowest or from the highest rank. */
typedef struct {
    bool downwards;
    int count;
} lock_run;

static dn_target *target_at(dn_window *window, lock_run run, int index)
{
    return dn_window_target(window, run.downwards ? window->comm->size - 1 - index : index);
}

static int give_back(dn_window *window, lock_run run)
{
    int error = MPI_SUCCESS;
    for (int i = 0; i < run.count; i++)
        error = dn_first_error(error, dn_epoch_release_lock(target_at(window, run, i), false));
    return dn_first_error(error, dn_epoch_finish_accesses(window, NULL, false));
}

/* Gets them all among writers that keep the same order, once the timeout outlasts their epochs. */
static int try_in_order(dn_window *window, lock_run *run, int64_t timeout)
{
    for (bool is_granted = true; is_granted && run->count < window->comm->size; run->count += is_granted)
        dn_try(dn_epoch_take_lock(target_at(window, *run, run->count), false, timeout, &is_granted));
    return MPI_SUCCESS;
}

/* Leaves the writers alone for as long as the failed try may have held them up. Then waits for the missing
 * lock with no timeout, so that a true deadlock ends in a wait that can be reported. */
static int back_off(dn_target *missing, int64_t timeout)
{
    int64_t end = dn_now() + timeout;
    dn_try(dn_wait_for((dn_wait_reason){.kind = DN_REASON_DELAY}, dn_deadline_has_passed(end)));
    bool is_granted;
    dn_try(dn_epoch_take_lock(missing, false, 0, &is_granted));
    return dn_epoch_release_lock(missing, false);
}

static int lock_one_by_one(dn_window *window)
{
    bool downwards = false;
    for (int64_t timeout = DN_FIRST_LOCK_TIMEOUT;; timeout *= 2, downwards = !downwards) {
        lock_run run = {.downwards = downwards};
        int error = try_in_order(window, &run, timeout);
        if (run.count == window->comm->size)
            return MPI_SUCCESS;
        dn_try(dn_first_error(error, give_back(window, run)));
        dn_try(back_off(target_at(window, run, run.count), timeout));
    }
}

int dn_window_lock_all(dn_window *window, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    dn_try(dn_epoch_check_none(window));
    window->lock_all_way = DN_ALL_UNCHECKED;
    if (!(assertions & MPI_MODE_NOCHECK)) {
        bool is_granted;
        dn_try(dn_lock_tree_borrow(window, &is_granted));
        if (!is_granted)
            dn_try(lock_one_by_one(window));
        window->lock_all_way = is_granted ? DN_ALL_BY_TREE : DN_ALL_ONE_BY_ONE;
    }
    dn_window_set_epoch(window, DN_EPOCH_LOCK_ALL);
    return MPI_SUCCESS;
}

int dn_window_unlock_all(dn_window *window)
{
    if (window->epoch != DN_EPOCH_LOCK_ALL)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_lock_all is open");
    int error = dn_epoch_finish_accesses(window, NULL, false);
    if (window->lock_all_way == DN_ALL_BY_TREE)
        error = dn_first_error(error, dn_lock_tree_return(window));
    else if (window->lock_all_way == DN_ALL_ONE_BY_ONE)
        error = dn_first_error(error, give_back(window, (lock_run){.count = window->comm->size}));
    dn_window_set_epoch(window, DN_EPOCH_NONE);
    dn_window_keep_moving(window);
    return error;
}
