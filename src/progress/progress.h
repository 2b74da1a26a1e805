/* progress/progress.h: rounds of progress, and the one way to wait.
 *
 * Work is done by whichever threads wait or test, or else in the background (background.h). A waiter spins,
 * then yields, and then sleeps on its process's doorbell. So whoever changes what a process may be waiting
 * for rings that doorbell afterwards, with dn_peer_wake. */
#pragma once

#include "progress/background.h"
#include "progress/hook.h"
#include "progress/observer.h"
#include "progress/source.h"
#include "progress/wait_reason.h"

/* One round over every source. True when something moved. */
bool dn_progress(void);

/* The same, and it advances every hook, however many there are. */
bool dn_progress_fully(void);

/* The same, but it leaves out idle sources that are not due, and mostly the VCIs of other threads. It is no
 * wait or test, so a burst may go on after it. */
bool dn_progress_briefly(void);

/* Only the sources besides the queues that are due, for a caller that reads the queues itself. */
void dn_progress_beside_queues(void);

/* A round for a call that the user may repeat in a loop. It gives the core away when that seems to help.
 * True when something moved. */
bool dn_progress_poll(void);

enum { DN_CALLS_BETWEEN_ROUNDS = 32 };

/* For a blocking send, or MPI_Pready, that found no need to wait. A loop of those must still move other
 * operations. A round would cut the network's bundles short, so it is put off until they have left. */
DN_INLINE void dn_progress_between_sends(void)
{
    extern _Thread_local unsigned dn_calls_without_waiting;
    if (dn_unlikely(++dn_calls_without_waiting >= DN_CALLS_BETWEEN_ROUNDS) &&
        !dn_burst_is(DN_BURST_IS_TIMED)) {
        dn_calls_without_waiting = 0;
        dn_progress_briefly();
    }
}

/* The same for any other blocking call that may find no need to wait. It ends a burst. */
DN_INLINE void dn_progress_now_and_then(void)
{
    dn_sources_flush();
    dn_progress_between_sends();
}

/* Makes progress until `condition` holds, and gives MPI_SUCCESS. It gives an error instead only if the reason
 * allows that (wait_reason.h). The reason is an expression that is seldom evaluated. */
#define dn_wait_for(reason, condition)                            \
    ({                                                            \
        dn_waiter dn_waiter_ = {0};                               \
        while (!(condition) && dn_wait_once(reason, &dn_waiter_)) \
            continue;                                             \
        dn_waiter_outcome(&dn_waiter_);                           \
    })

/* Does a hook's work in this thread. `step` gives a dn_hook_state, and is repeated until that is
 * DN_HOOK_DONE. A wait that fails does not end it. */
#define dn_wait_stepping(reason, step)                                       \
    do {                                                                     \
        dn_waiter dn_waiter_ = {0};                                          \
        for (dn_hook_state dn_state_; (dn_state_ = (step)) != DN_HOOK_DONE;) \
            if (dn_state_ == DN_HOOK_MOVED)                                  \
                dn_waiter_ = (dn_waiter){0};                                 \
            else                                                             \
                (void)dn_wait_once(reason, &dn_waiter_);                     \
    } while (0)

/* ---- The parts of dn_wait_for, for a loop that has other work in it. ---- */

/* The state of one wait. Zero it at the start, and whenever something has happened. */
typedef struct dn_waiter {
    unsigned rounds;
    uint32_t armed; /* the doorbell's value when this thread armed it, or 0 */
    int64_t since;  /* when yielding began */
    int32_t nap;    /* the longest that the next sleep may last; 0 before the first */
    uint8_t error;
    uint8_t needed_sources; /* a bit for each; 0 until the reason has been looked at */
    bool wants_reason;
    bool keeps_core; /* it spins where it would yield */
    const dn_peer *dead_peer;
    const dn_wait_reason *reason; /* during a round that wanted it, and else NULL */
} dn_waiter;

/* One round of progress, and a pause if nothing moved. False if the wait has failed. */
#define dn_wait_once(reason, waiter) \
    (dn_unlikely((waiter)->wants_reason) ? dn_waiter_advance_for(reason, waiter) : dn_waiter_advance(waiter))

bool dn_waiter_advance(dn_waiter *waiter);
bool dn_waiter_advance_for(dn_wait_reason reason, dn_waiter *waiter);

static inline int dn_waiter_outcome(const dn_waiter *waiter)
{
    return waiter->error;
}

/* Whether a wait for this reason would fail. It may take system calls. */
bool dn_reason_has_dead_peer(const dn_wait_reason *reason);

/* Only the pause. It may arm the doorbell, after which the caller must go on with dn_wait_for. */
void dn_waiter_pause(dn_waiter *waiter);

/* For the observer. Sleeps for at most that many nanoseconds, on the doorbell that the waiter has armed. */
void dn_waiter_sleep(dn_waiter *waiter, int64_t longest);

/* The helper's forms of dn_progress and dn_waiter_sleep. */
bool dn_progress_round_of_helper(dn_look look);
void dn_waiter_nap(dn_waiter *waiter, int64_t longest);

/* For a wait or a hook that goes on by itself at a time of dn_now(). If that is still to come, this thread's
 * next sleep ends by then, and is not taken for part of a deadlock. */
bool dn_deadline_has_passed(int64_t deadline);
