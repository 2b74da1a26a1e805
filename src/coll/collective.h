/* What schedules and segment calls have in common: being driven to their end in any of the three forms. */
#pragma once

#include "base/error.h"
#include "coll/coll.h"
#include "coll/fingerprint.h"
#include "p2p/p2p.h"

typedef struct dn_collective dn_collective;

typedef struct {
    /* Before each run, on the thread that starts it. */
    void (*begin)(dn_collective *collective);
    /* Does what it can without waiting. */
    dn_hook_state (*advance)(dn_collective *collective);
    void (*destroy)(dn_collective *collective);
} dn_collective_kind;

struct dn_collective {
    int error; /* of the current run */
    dn_fingerprint fingerprint;
    size_t shortfall; /* of the current run of a broadcast: how much less came than there is room for */
    dn_peer *_Atomic awaited; /* for whom it last had to wait, or NULL */

    const dn_collective_kind *kind; /* unless it is a blocking call */

    /* Only for the forms that have a request. */
    dn_request *request;
    dn_progress_hook hook;
};

DN_INLINE void dn_collective_note_awaited(dn_collective *collective, dn_peer *peer)
{
    atomic_store_explicit(&collective->awaited, peer, memory_order_relaxed);
}

dn_wait_reason dn_collective_reason(const dn_collective *collective, const dn_comm *comm);

/* Runs a collective in the blocking form, and gives its outcome. */
DN_INLINE int dn_collective_complete(dn_collective *collective, const dn_collective_kind *kind,
                                     const dn_comm *comm)
{
    dn_progress_now_and_then();
    kind->begin(collective);
    dn_waiter waiter = {0};
    for (dn_hook_state state; (state = kind->advance(collective)) != DN_HOOK_DONE;)
        if (state == DN_HOOK_MOVED)
            waiter = (dn_waiter){0};
        else
            (void)dn_wait_once(dn_collective_reason(collective, comm), &waiter);
    return collective->error;
}

/* Hands a collective over to a new request, which destroys it in the end and until then keeps the
 * communicator alive. A nonblocking one starts at once. */
void dn_collective_submit(dn_collective *collective, const dn_collective_kind *kind, dn_comm *comm,
                          dn_form form);
