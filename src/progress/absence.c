#include "progress/absence.h"

#include <sched.h>

#include "base/threaded.h"
#include "progress/progress.h"
#include "topology/cpus.h"

enum {
    /* About what a call costs, of which the peer's own core pays a fifth. */
    PATIENCE_NANOSECONDS = 30 * 1000,
    /* Oversubscribed ranks sleep early, and are often off their cores for milliseconds. */
    OVERSUBSCRIBED_PATIENCE_NANOSECONDS = 8 * 1000 * 1000,
    /* A call may come just as the helper steps back. */
    NANOSECONDS_BETWEEN_CALLS = 1000 * 1000,
};

_Thread_local dn_peer *dn_borrower;

/* A thread's number means the same to both only within one PID namespace. In another job it may be stale. */
static bool lend_core(dn_peer *peer, pid_t thread)
{
    dn_control_block *theirs = peer->control_block;
    int core = sched_getcpu();
    if (peer->job != dn_this_job || core < 0 || !theirs->pid_space ||
        theirs->pid_space != dn_this_peer->control_block->pid_space)
        return false;
    if (theirs->helper.lent_core != core + 1) {
        dn_cpus cpus = {0};
        dn_cpus_add(&cpus, core);
        if (!dn_cpus_bind_thread(thread, &cpus))
            return false;
        theirs->helper.lent_core = core + 1;
    }
    dn_borrower = peer;
    return true;
}

static void call(dn_peer *peer, pid_t thread, dn_caller_state caller)
{
    dn_helper_block *helper = &peer->control_block->helper;
    if (helper->stands_in && helper->call != DN_CALL_WITH_CORE)
        return; /* each packet wakes it */
    bool lends = caller != DN_CALLER_POLLS && !dn_is_helper && !dn_oversubscribed && lend_core(peer, thread);
    helper->call = lends ? DN_CALL_WITH_CORE : DN_CALL;
    dn_doorbell_wake(&helper->doorbell);
}

int64_t dn_absence_patience(int64_t nanoseconds)
{
    return dn_oversubscribed ? OVERSUBSCRIBED_PATIENCE_NANOSECONDS : nanoseconds;
}

void dn_absence_look(dn_absence *absence, dn_peer *peer, uint64_t sign, dn_caller_state caller)
{
    pid_t thread = peer->control_block->helper.thread;
    if (!thread || peer == dn_this_peer || dn_peer_has_exited(peer))
        return;
    int64_t now = dn_now();
    if (!absence->due || absence->sign != sign)
        *absence = (dn_absence){sign, now + dn_absence_patience(PATIENCE_NANOSECONDS)};
    bool must_wake = caller == DN_CALLER_SLEEPS && !absence->has_called;
    if (must_wake ? dn_deadline_has_passed(absence->due) : now >= absence->due) {
        *absence = (dn_absence){sign, now + NANOSECONDS_BETWEEN_CALLS, true};
        call(peer, thread, caller);
    }
}

void dn_absence_look_at_hooks(dn_peer *peer)
{
    static _Thread_local dn_absence absence;
    if (!peer || !dn_peer_is_local(peer))
        return;
    const dn_control_block *theirs = peer->control_block;
    uint32_t sign = atomic_load_explicit(&theirs->helper.idle_hooks, memory_order_relaxed);
    /* No sleep is cut short for this, since a peer that polls changes the sign for ever. */
    if (sign && !(theirs->doorbell.word & 1))
        dn_absence_look(&absence, peer, peer->name << 32 | sign, DN_CALLER_SPINS);
}

bool dn_yield_to_borrower(void)
{
    const dn_helper_block *helper = &dn_borrower->control_block->helper;
    if (helper->call != DN_CALL_WITH_CORE || !helper->thread)
        dn_borrower = NULL;
    return dn_borrower && sched_yield() == 0;
}
