/* rma/lock_all.c: the epoch of MPI_Win_lock_all, which shares the lock of every target.
 *
 * A rank that has one lock alone may need a second before it lets go of the first. So while this rank holds
 * some locks, it waits for another only so long. Then it gives them all back, and tries again later. For the
 * same reason no lock is put off until the first access, after which none could be given back. */
#include "rma/epoch.h"
#include "rma/lock.h"
#include "rma/remote.h"

enum { NO_RANK = -1 };

static void set_state(dn_window *window, int rank, dn_target_state state)
{
    atomic_store_explicit(&window->targets[rank].state, state, memory_order_release);
}

static void give_back(dn_window *window, int rank)
{
    dn_epoch_release_lock(window, rank);
    set_state(window, rank, DN_TARGET_CLOSED);
}

/* The two ways to try give a rank whose lock they have not got, or NO_RANK. This one takes one round trip. */
static int try_all_at_once(dn_window *window)
{
    int size = window->comm->size, missing = NO_RANK;
    for (int rank = 0; window->remote && rank < size; rank++)
        if (!window->targets[rank].lock_words)
            dn_remote_request_lock(window, rank, false, DN_FIRST_LOCK_TIMEOUT);
    for (int rank = 0; rank < size; rank++) {
        if (window->targets[rank].lock_words
                ? missing == NO_RANK && dn_target_lock(window, rank, false, DN_FIRST_LOCK_TIMEOUT)
                : dn_remote_await_lock(window, rank))
            set_state(window, rank, DN_TARGET_SHARED);
        else if (missing == NO_RANK)
            missing = rank;
    }
    return missing;
}

/* Cannot fail among writers that keep the same order, once the timeout outlasts their epochs. */
static int try_in_order(dn_window *window, bool downwards, int64_t timeout)
{
    int size = window->comm->size;
    for (int i = 0; i < size; i++) {
        int rank = downwards ? size - 1 - i : i;
        if (!dn_epoch_take_lock(window, rank, false, timeout))
            return rank;
        set_state(window, rank, DN_TARGET_SHARED);
    }
    return NO_RANK;
}

/* Leaves the writers alone for as long as the failed try may have held them up. Then waits for the missing
 * lock with no timeout, which is where a true deadlock comes to rest and is reported. */
static void back_off(dn_window *window, int missing, int64_t timeout)
{
    for (int rank = 0; rank < window->comm->size; rank++)
        give_back(window, rank);
    int64_t end = dn_now() + timeout;
    dn_wait_until(dn_deadline_has_passed(end));
    dn_epoch_take_lock(window, missing, false, 0);
    set_state(window, missing, DN_TARGET_SHARED);
    give_back(window, missing);
}

static void share_all_locks(dn_window *window)
{
    int64_t timeout = DN_FIRST_LOCK_TIMEOUT;
    bool downwards = false;
    for (int missing = try_all_at_once(window); missing != NO_RANK; downwards = !downwards) {
        back_off(window, missing, timeout);
        timeout *= 2;
        missing = try_in_order(window, downwards, timeout);
    }
}

int dn_window_lock_all(dn_window *window, int assertions)
{
    dn_try(dn_epoch_check_assertions(assertions));
    dn_try(dn_epoch_check_none(window));
    if (assertions & MPI_MODE_NOCHECK)
        for (int rank = 0; rank < window->comm->size; rank++)
            set_state(window, rank, DN_TARGET_UNCHECKED);
    else
        share_all_locks(window);
    window->epoch = DN_EPOCH_LOCK_ALL;
    return MPI_SUCCESS;
}

int dn_epoch_release_all(dn_window *window)
{
    for (int rank = 0; window->remote && rank < window->comm->size; rank++)
        if (!window->targets[rank].lock_words)
            give_back(window, rank);
    int error = dn_epoch_finish_accesses(window, DN_ALL_TARGETS, false);
    /* The locks in this process go last: they also protect those accesses' buffers that lie in the window. */
    for (int rank = 0; rank < window->comm->size; rank++)
        give_back(window, rank);
    window->epoch = DN_EPOCH_NONE;
    return error;
}

int dn_window_unlock_all(dn_window *window)
{
    if (window->epoch != DN_EPOCH_LOCK_ALL)
        return dn_error(MPI_ERR_RMA_SYNC, "no epoch of MPI_Win_lock_all is open");
    int error = dn_epoch_release_all(window);
    dn_window_keep_moving(window);
    return error;
}
