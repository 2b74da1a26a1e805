/* progress/hook.h: work of a higher layer that outlives a call, and that progress advances until it is done.
 *
 * Hooks run on one thread at a time, with no lock held. One may start sends, receives and other hooks, and
 * complete requests, but must not wait. It is not touched after it returns DN_HOOK_DONE, so it may free
 * itself. One that returns DN_HOOK_IDLE lets the process sleep until its doorbell rings.
 *
 * A round advances the oldest hooks for as long as they move, and the others in turn, for a time that does
 * not depend on how many are pending. All are advanced before a thread sleeps for long. */
#pragma once

#include "base/list.h"

typedef enum { DN_HOOK_IDLE, DN_HOOK_MOVED, DN_HOOK_DONE } dn_hook_state;

typedef struct dn_progress_hook {
    dn_hook_state (*advance)(struct dn_progress_hook *hook);
    dn_list_link link;
    bool needs_program; /* it may run the program's code or needs its arithmetic, so the helper thread leaves
                           it alone */
} dn_progress_hook;

/* From any thread, which may hold locks. */
void dn_progress_hook_add(dn_progress_hook *hook);
