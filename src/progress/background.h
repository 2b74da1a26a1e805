/* progress/background.h: the helper thread, which makes progress while the program is outside MPI.
 *
 * The program is *absent* while it makes no round of progress. The helper then *stands in*: it turns the
 * locks real (base/threaded.h), makes rounds, and sleeps on the doorbell and the network as a waiting thread
 * would. It steps back as soon as the program makes a round, and runs none of the program's code. It stands
 * in
 *
 *  - when a local peer calls it (progress/absence.h);
 *  - when a reminder is due;
 *  - when it finds the program absent. It watches for that only while a source has work that no peer would
 *    call it for: a backlog, a rendezvous, an unread command, a hook, or an open network. Otherwise it
 *    sleeps without a limit.
 *
 * Any thread may call these. tests/models/helper.pml is a model of this. */
#pragma once

#include "base/compiler.h"

typedef enum { DN_HELPER_UNSTARTED, DN_HELPER_RESTS, DN_HELPER_WATCHES, DN_HELPER_BARRED } dn_helper_state;

typedef struct {
    _Alignas(DN_APART) _Atomic unsigned char state; /* a dn_helper_state */
    atomic_bool is_asked; /* the helper has set this, and the program has made no round since */
    _Alignas(DN_APART) atomic_int sleepers; /* the program's threads that sleep in a wait */
} dn_background_state;

extern dn_background_state dn_background;

/* A helper may start only between these two. The second ends it. */
void dn_background_allow(void);
void dn_background_stop(void);

DN_INLINE bool dn_helper_is(dn_helper_state state)
{
    return dn_background.state == state;
}

/* For a call that leaves behind something that other ranks may wait for. Only the first starts the helper. If
 * the system has no thread to give, work moves only inside MPI. */
void dn_background_start(void);

/* Has a helper that rests look at the program again. */
void dn_background_watch(void);

/* After giving a source work that no peer would call the helper for. */
DN_INLINE void dn_background_note_work(void)
{
    if (dn_unlikely(dn_helper_is(DN_HELPER_RESTS)))
        dn_background_watch();
}

/* Whether the helper has this thread's floating-point mode, or would have if this thread started it now. */
bool dn_background_computes_alike(void);

/* Reminders need this first. Not for several threads at once. */
int dn_background_open_timer(void);

/* The helper makes a round at that time of dn_now(), or with 0 at none. It replaces the time that was set
 * before, and takes a system call. False if no helper can do that. Calls must not overlap. */
bool dn_background_remind(int64_t deadline);

/* In each round that the program makes. */
DN_INLINE void dn_background_note_presence(void)
{
    extern void dn_background_answer(void);
    if (dn_unlikely(atomic_load_explicit(&dn_background.is_asked, memory_order_relaxed)))
        dn_background_answer();
}

/* Round each of its sleeps. */
void dn_background_note_sleep(bool begins);

/* ---- For the search for deadlocks ---- */

/* How many of the process's threads are not the program's. */
int dn_background_threads(void);

/* Whether the helper is making a round, or has moved anything since the last call. */
bool dn_background_has_worked(void);
