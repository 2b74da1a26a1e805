/* base/threaded.h: whether several threads may be in the library at once, and the change to that state.
 *
 * The change may come at any moment: the helper thread (progress/background.h) steps in, or a thread opens a
 * session while the main thread, at MPI_THREAD_FUNNELED, is inside MPI. So work that relies on being alone is
 * a *solo*, and the change waits for its end. A solo costs two plain stores, since the thread that makes the
 * change pays for the memory barrier of both.
 *
 * tests/models/helper.pml is a model of this. */
#pragma once

#include "base/compiler.h"

typedef struct {
    atomic_bool is_threaded, is_in_solo;
    atomic_bool program_has_threads;
    atomic_bool are_only_bindings; /* see dn_runtime_count_thread */
    atomic_int bindings_threads;
} dn_threading_state;

extern dn_threading_state dn_threading;
extern _Thread_local bool dn_is_helper;

/* Whether locks are real now. Only a solo keeps the answer from changing. */
DN_INLINE bool dn_is_threaded(void)
{
    return atomic_load_explicit(&dn_threading.is_threaded, memory_order_relaxed);
}

/* Whether the program has asked for MPI_THREAD_MULTIPLE. Once true, it stays so. */
DN_INLINE bool dn_program_has_threads(void)
{
    return atomic_load_explicit(&dn_threading.program_has_threads, memory_order_relaxed);
}

/* Whether a second thread may call MPI now. */
DN_INLINE bool dn_threads_may_call(void)
{
    return dn_program_has_threads() && (!dn_threading.are_only_bindings || dn_threading.bindings_threads > 0);
}

DN_INLINE void dn_solo_end(void)
{
    atomic_store_explicit(&dn_threading.is_in_solo, false, memory_order_release);
}

/* If this is true, no other thread enters the library before dn_solo_end. A solo is a few instructions long:
 * it takes no lock, and does not wait. */
DN_INLINE bool dn_solo_try(void)
{
    atomic_store_explicit(&dn_threading.is_in_solo, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    /* Acquire: the solo sees all that the helper did before it left. */
    if (dn_likely(!atomic_load_explicit(&dn_threading.is_threaded, memory_order_acquire)))
        return true;
    dn_solo_end();
    return false;
}

/* The same, for a caller that has not just seen that there are no threads. They would fight over the flag. */
DN_INLINE bool dn_solo_begin(void)
{
    return dn_likely(!dn_is_threaded()) && dn_solo_try();
}

/* Makes the change for good. With `has_company`, another thread may be in the library now, and it can take
 * milliseconds. */
void dn_become_threaded(bool has_company);

/* Makes later changes take only microseconds. This takes milliseconds unless the process has one thread. */
void dn_threading_prepare(void);

/* The helper makes the change for the time between these two. It holds no lock at either. */
void dn_helper_enter(void);
void dn_helper_leave(void);
