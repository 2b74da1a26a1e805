/* p2p/progress.h: moving everything that is in flight, and waiting while doing so.
 *
 * There is no progress thread: work is done by whichever threads wait or test. */
#pragma once

#include "p2p/wait_reason.h"

/* Call once, when the transport is up. */
void dn_p2p_start(void);

/* One round of all that can be done without waiting. True when something moved. */
bool dn_progress(void);

/* The same, but it mostly leaves alone the VCIs of other threads. */
bool dn_progress_own(void);

/* The same for a call that the user may repeat in a loop: it gives the core away when ranks are
 * oversubscribed and nothing moved. */
void dn_progress_poll(void);

/* If set, a thread calls it now and then while its polls find nothing. */
extern void (*dn_on_idle_polls)(void);

enum { DN_CALLS_BETWEEN_ROUNDS = 32 };

/* For a blocking call that may find no need to wait. A loop of such calls must still move other operations.
 */
DN_INLINE void dn_progress_now_and_then(void)
{
    extern _Thread_local unsigned dn_calls_without_waiting;
    if (dn_unlikely(++dn_calls_without_waiting % DN_CALLS_BETWEEN_ROUNDS == 0))
        dn_progress_own();
}

/* One round of progress, and a pause when nothing moved. */
void dn_progress_or_pause(dn_waiter *waiter);

/* Makes progress until `condition` holds. Whoever makes it true from outside the progress engine must then
 * ring this process's doorbell, with dn_peer_wake. */
#define dn_wait_until(condition)                    \
    for (dn_waiter dn_waiter_ = {0}; !(condition);) \
    dn_progress_or_pause(&dn_waiter_)

/* The same two, for a wait that can say what it needs. That expression is seldom evaluated. */
#define dn_progress_or_pause_for(reason, waiter)                                        \
    (dn_unlikely(dn_waiter_wants_reason(waiter)) ? dn_progress_or_sleep(reason, waiter) \
                                                 : dn_progress_or_pause(waiter))
#define dn_wait_for(reason, condition)              \
    for (dn_waiter dn_waiter_ = {0}; !(condition);) \
    dn_progress_or_pause_for(reason, &dn_waiter_)

void dn_progress_or_sleep(dn_wait_reason reason, dn_waiter *waiter);

typedef enum { DN_HOOK_IDLE, DN_HOOK_MOVED, DN_HOOK_DONE } dn_hook_state;

/* Work of a higher layer, which each round of progress advances until it is done. Progress hooks run in the
 * order in which they were added, on one thread at a time, with no lock held. A progress hook may start
 * sends, receives and other progress hooks, and complete requests, but must not wait. It is not touched after
 * it returns DN_HOOK_DONE, so it may free itself. A progress hook that returns DN_HOOK_IDLE lets the process
 * sleep until its doorbell rings. */
typedef struct dn_progress_hook {
    dn_hook_state (*advance)(struct dn_progress_hook *hook);
    dn_list_link link;
} dn_progress_hook;

void dn_progress_hook_add(dn_progress_hook *hook);
