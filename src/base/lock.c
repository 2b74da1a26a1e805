/* base/lock.c: waiting for a lock that another thread holds. */
#include "base/lock.h"

#include "base/wait.h"

void dn_lock_contend(dn_lock *lock)
{
    atomic_store_explicit(&lock->wanted, true, memory_order_relaxed);
    unsigned tries = 0;
    while (atomic_load_explicit(&lock->held, memory_order_relaxed) ||
           atomic_exchange_explicit(&lock->held, true, memory_order_acquire))
        dn_back_off(&tries);
}
