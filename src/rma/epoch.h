/* rma/epoch.h: the calls that open, close and flush epochs, and whether an access lies inside one.
 *
 * Assertions are checked, and only two are used: MPI_MODE_NOSUCCEED, and MPI_MODE_NOCHECK with a lock. */
#pragma once

#include "base/error.h"
#include "progress/progress.h"
#include "rma/in_flight.h"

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

static inline void dn_window_set_epoch(dn_window *window, dn_epoch epoch)
{
    atomic_store_explicit(&window->epoch, epoch, memory_order_release);
}

/* Fails inside an access epoch. */
int dn_epoch_check_none(const dn_window *window);

/* Fails outside an access epoch on the target. Inside, does what was put off until the first access. */
int dn_epoch_admit(dn_window *window, dn_target *target);

/* Whether dn_epoch_admit would succeed with nothing to do. */
DN_INLINE bool dn_target_is_open(const dn_window *window, const dn_target *target)
{
    return dn_likely(window->epoch >= DN_EPOCH_FENCE) || target->state >= DN_TARGET_STARTED;
}

/* Whether a passive epoch is open on the target, which may be NULL if that is not known. */
DN_INLINE bool dn_target_is_locked(const dn_window *window, const dn_target *target)
{
    return dn_likely(window->epoch == DN_EPOCH_LOCK_ALL) || (target && target->state >= DN_TARGET_UNCHECKED);
}

/* These take and give up the lock of any target. The timeout is as in dn_claim. Accesses need not have
 * finished before the second, but outside the domain a flush must follow it. */
int dn_epoch_take_lock(dn_target *target, bool exclusive, int64_t timeout, bool *is_granted);
int dn_epoch_release_lock(dn_target *target, bool exclusive);

/* Ends whatever access epoch is open: finishes every access, and gives up every lock. */
int dn_epoch_end(dn_window *window);

/* For steps that must all be taken, though one fails. */
static inline int dn_first_error(int earlier, int later)
{
    return earlier ? earlier : later;
}

static inline void dn_window_note_stores(dn_window *window)
{
    atomic_store_explicit(&window->needs_flush, true, memory_order_relaxed);
}

/* For a put or an accumulate that fetches nothing. A program that makes those is not just waiting. */
static inline void dn_window_note_delivery(dn_window *window)
{
    dn_window_note_stores(window);
    atomic_store_explicit(&window->has_delivered, true, memory_order_relaxed);
}

/* Atomic instructions are finished when they return, and commands when they are answered. */
DN_INLINE void dn_window_fence_stores(dn_window *window)
{
    if (!atomic_load_explicit(&window->needs_flush, memory_order_relaxed))
        return;
    /* One thread's fence does nothing for another's stores. */
    if (!dn_program_has_threads())
        atomic_store_explicit(&window->needs_flush, false, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
}

/* Finishes the accesses to a target, or with NULL to all: see dn_in_flight_flush. */
DN_INLINE int dn_epoch_finish_accesses(dn_window *window, dn_target *target, bool locally)
{
    if (window->domain.has_parts && !locally) /* the program may have stored there itself */
        dn_window_note_stores(window);
    dn_window_fence_stores(window);
    if (target)
        return dn_target_is_mappable(target) ? MPI_SUCCESS : dn_in_flight_flush(target, locally);
    return window->mapped_ranks ? MPI_SUCCESS : dn_in_flight_flush_all(window, locally);
}

/* A program that watches window memory repeats some call that has nothing to wait for. Every so many of those
 * must make progress, with dn_window_poll. This is true, and counts the call, if its turn has not come. */
DN_INLINE bool dn_window_skip_poll(dn_window *window)
{
    unsigned left = atomic_load_explicit(&window->calls_until_poll, memory_order_relaxed);
    if (dn_unlikely(left == 0))
        return false;
    atomic_store_explicit(&window->calls_until_poll, left - 1, memory_order_relaxed);
    return true;
}

/* For an access that has taken as long as so many of those calls. */
static inline void dn_window_hasten_poll(dn_window *window, unsigned calls)
{
    unsigned left = atomic_load_explicit(&window->calls_until_poll, memory_order_relaxed);
    atomic_store_explicit(&window->calls_until_poll, left - dn_min(left, calls), memory_order_relaxed);
}

/* Makes progress. A program that has only looked since the last turn also gives an oversubscribed core away.
 */
void dn_window_take_turn(dn_window *window);

DN_INLINE void dn_window_poll(dn_window *window)
{
    if (!dn_window_skip_poll(window))
        dn_window_take_turn(window);
}

/* A process that only watches its own memory must still serve those who would change it. One that has
 * just waited for an answer has done so. */
static inline void dn_window_keep_moving(dn_window *window)
{
    if (atomic_load_explicit(&window->has_had_answer, memory_order_relaxed))
        atomic_store_explicit(&window->has_had_answer, false, memory_order_relaxed);
    else if (!window->mapped_ranks)
        dn_progress();
    dn_window_poll(window);
}

/* The whole flush of a mapped target, unless it is wrong or its turn to poll has come: then it does nothing
 * and gives false. Any rank may be asked about. */
DN_INLINE bool dn_window_try_flush(dn_window *window, int rank)
{
    if (dn_unlikely((unsigned)rank >= window->mapped_ranks) ||
        dn_unlikely(window->epoch != DN_EPOCH_LOCK_ALL &&
                    !dn_target_is_locked(window, dn_window_recent_target(window, rank))) ||
        !dn_window_skip_poll(window))
        return false;
    dn_window_fence_stores(window);
    return true;
}
