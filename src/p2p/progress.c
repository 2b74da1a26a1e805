/* p2p/progress.c: the round that moves arrivals, the backlog and the progress hooks of higher layers. */
#include "p2p/protocol.h"

dn_vci dn_vcis[DN_VCIS];
_Thread_local dn_interests dn_thread_interests;
_Thread_local unsigned dn_calls_without_waiting;
void (*dn_on_idle_polls)(void);

static dn_list hooks;
static bool hooks_are_running;
static bool hooks_were_skipped; /* by a thread that may since have gone to sleep */

void dn_p2p_start(void)
{
    for (unsigned number = 0; number < DN_VCIS; number++) {
        dn_vci *vci = &dn_vcis[number];
        vci->number = number;
        dn_receive_queues_open(&vci->receive_queues, number);
    }
    dn_vci_open(DN_MAIN_VCI);
}

void dn_progress_hook_add(dn_progress_hook *hook)
{
    dn_vci_enter(dn_main_vci);
    dn_list_append(&hooks, &hook->link);
    dn_main_vci->pending_work++;
    dn_vci_leave_and_tell(dn_main_vci);
}

/* Drops the main VCI's lock while they run. A progress hook is in no list during its turn, as it may free
 * itself.
 */
static bool run_hooks(void)
{
    if (hooks_are_running) {
        hooks_were_skipped = true;
        return false;
    }
    dn_list due = hooks, unfinished = {0};
    hooks = (dn_list){0};
    hooks_are_running = true;
    dn_lock_release(&dn_main_vci->lock);

    bool moved = false;
    size_t finished = 0;
    dn_list_each (link, &due) {
        dn_progress_hook *hook = dn_container_of(link, dn_progress_hook, link);
        dn_hook_state state = hook->advance(hook);
        moved |= state != DN_HOOK_IDLE;
        if (state == DN_HOOK_DONE)
            finished++;
        else
            dn_list_append(&unfinished, link);
    }

    dn_lock_acquire(&dn_main_vci->lock);
    dn_list_each (link, &hooks)
        dn_list_append(&unfinished, link);
    hooks = unfinished;
    hooks_are_running = false;
    dn_main_vci->pending_work -= finished;
    if (hooks_were_skipped && !dn_list_is_empty(&hooks))
        dn_doorbell_ring(dn_this_doorbell);
    hooks_were_skipped = false;
    return moved;
}

static DN_NOINLINE bool do_pending_work(dn_vci *vci)
{
    bool is_main = vci == dn_main_vci;
    bool moved = is_main && dn_network_holders && dn_fabric_advance();
    moved |= !dn_list_is_empty(&vci->endpoints_with_backlog) && dn_outgoing_advance(vci);
    moved |= !dn_list_is_empty(&vci->sends_asked_back) && dn_cancel_advance(vci);
    if (is_main && !dn_list_is_empty(&hooks))
        moved |= run_hooks();
    return moved;
}

/* Adds up the pending work that is left. */
static DN_NOINLINE bool advance(unsigned vcis, size_t *pending_work)
{
    bool any_moved = false;
    dn_vcis_each(vci, vcis)
    {
        if (dn_unlikely(!dn_lock_try(&vci->lock))) {
            /* Another thread works here, so this one withdraws to where it last had business. */
            dn_thread_interests.all = dn_thread_interests.latest;
            dn_lock_contend(&vci->lock);
        }
        bool moved = dn_incoming_advance(vci);
        if (vci->pending_work) {
            moved |= do_pending_work(vci);
            *pending_work += vci->pending_work;
        }
        if (!moved) {
            dn_lock_release(&vci->lock);
            continue;
        }
        dn_thread_interests.all |= 1U << vci->number; /* it may have no thread of its own */
        dn_vci_leave_and_tell(vci);
        any_moved = true;
    }
    return any_moved;
}

/* A thread that is about to sleep looks everywhere. */
static inline unsigned vcis_due(bool is_last_look)
{
    enum { ROUNDS_BETWEEN_SWEEPS = 64 };
    static _Thread_local unsigned rounds;
    unsigned open = dn_open_vcis;
    if (!dn_is_threaded() || open == 1U << DN_MAIN_VCI || is_last_look ||
        ++rounds % ROUNDS_BETWEEN_SWEEPS == 0)
        return open;
    return dn_thread_interests.all;
}

bool dn_progress(void)
{
    return advance(dn_open_vcis, &(size_t){0});
}

bool dn_progress_own(void)
{
    return advance(vcis_due(false), &(size_t){0});
}

bool dn_progress_beside(const dn_vci *vci, const dn_waiter *waiter)
{
    unsigned others = vcis_due(waiter->armed) & ~(1U << vci->number);
    return others && advance(others, &(size_t){0});
}

void dn_progress_poll(void)
{
    /* Even with a core for each rank, threads or other jobs may want this one. */
    enum { POLLS_BETWEEN_YIELDS = 1024, POLLS_BETWEEN_CALLS = 64 };
    static _Thread_local unsigned polls; /* in a row that found nothing */
    polls = dn_progress_own() ? 0 : polls + 1;
    if (polls && dn_oversubscribed)
        dn_back_off(&(unsigned){0});
    else if (polls && polls % POLLS_BETWEEN_YIELDS == 0)
        dn_yield();
    if (polls % POLLS_BETWEEN_CALLS == POLLS_BETWEEN_CALLS - 1) {
        dn_trim_if_due();
        if (dn_on_idle_polls)
            dn_on_idle_polls();
    }
    if (polls && dn_unlikely(dn_profiling))
        dn_on_pause(NULL, 0);
}

void dn_progress_or_pause(dn_waiter *waiter)
{
    size_t pending_work = 0;
    if (advance(vcis_due(waiter->armed), &pending_work)) {
        *waiter = (dn_waiter){0};
        return;
    }
    dn_waiter_pause(waiter, dn_this_doorbell);
    /* Spinning is counted in looks, and each piece of pending work makes a look that much longer. */
    if (!dn_oversubscribed)
        waiter->rounds += (unsigned)pending_work;
}

void dn_progress_or_sleep(dn_wait_reason reason, dn_waiter *waiter)
{
    if (waiter->armed)
        dn_trim_if_due();
    waiter->reason = &reason;
    dn_progress_or_pause(waiter);
    waiter->reason = NULL;
}
