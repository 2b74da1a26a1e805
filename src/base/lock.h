/* base/lock.h: a lock for short sections, made of plain stores while one thread is alone (threaded.h). A
 * zeroed lock is open.
 *
 * Hold none while waiting or while user code runs. Opening it is a plain store, so a thread that has just
 * written a message does not stall until that message has left its core. */
#pragma once

#include "base/threaded.h"

typedef struct {
    atomic_bool held;
    atomic_bool wanted; /* a hint, from those who contend */
} dn_lock;

void dn_lock_contend(dn_lock *lock);

DN_INLINE bool dn_lock_try(dn_lock *lock)
{
    if (!dn_solo_begin())
        return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
    atomic_store_explicit(&lock->held, true, memory_order_relaxed); /* for a thread that joins meanwhile */
    dn_solo_end();
    return true;
}

DN_INLINE void dn_lock_acquire(dn_lock *lock)
{
    if (dn_unlikely(!dn_lock_try(lock)))
        dn_lock_contend(lock);
}

/* At any thread level, for what a garbage collector's thread may touch. */
DN_INLINE void dn_lock_insist(dn_lock *lock)
{
    if (dn_unlikely(atomic_exchange_explicit(&lock->held, true, memory_order_acquire)))
        dn_lock_contend(lock);
}

/* For a holder that could stop early: whether a thread has waited for the lock since the last call. */
DN_INLINE bool dn_lock_was_wanted(dn_lock *lock)
{
    if (dn_likely(!atomic_load_explicit(&lock->wanted, memory_order_relaxed)))
        return false;
    atomic_store_explicit(&lock->wanted, false, memory_order_relaxed);
    return true;
}

DN_INLINE void dn_lock_release(dn_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
