/* p2p/vci.c: polling the VCIs, which is the first source of every round of progress. */
#include "p2p/protocol.h"
#include "progress/source.h"

dn_vci dn_vcis[DN_VCIS];
_Thread_local dn_interests dn_thread_interests;

static DN_NOINLINE bool do_pending_work(dn_vci *vci, dn_look look, bool has_read)
{
    bool moved = !dn_list_is_empty(&vci->endpoints_with_backlog) && dn_outgoing_advance(vci);
    moved |= dn_shared_copies_advance(vci, look, !moved && !has_read);
    return (!dn_list_is_empty(&vci->sends_cancelling) && dn_cancel_advance(vci, look)) || moved;
}

static inline unsigned vcis_due(dn_look look)
{
    enum { ROUNDS_BETWEEN_SWEEPS = 64 };
    static _Thread_local unsigned rounds;
    unsigned open = dn_open_vcis;
    if (!dn_is_threaded() || open == 1U << DN_MAIN_VCI || look != DN_LOOK_BRIEFLY ||
        ++rounds % ROUNDS_BETWEEN_SWEEPS == 0)
        return open;
    return dn_thread_interests.all;
}

static bool poll_vcis(dn_look look)
{
    bool any_moved = false;
    dn_vcis_each (vci, vcis_due(look)) {
        if (dn_unlikely(!dn_lock_try(&vci->lock))) {
            /* Another thread is polling this VCI. To keep out of its way, this one narrows its own polls to
             * the VCI that it used last. */
            dn_thread_interests.all = dn_thread_interests.latest;
            dn_lock_contend(&vci->lock);
        }
        if (dn_unlikely(look >= DN_LOOK_BEFORE_SLEEP))
            dn_receive_queues_sweep(&vci->receive_queues);
        bool moved = dn_incoming_advance(vci);
        if (vci->pending_work)
            moved |= do_pending_work(vci, look, moved);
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

static bool has_work(void)
{
    bool has_any = false;
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        has_any |= vci->pending_work || vci->request_ids.held || dn_absent_awaits_any(vci);
        dn_lock_release(&vci->lock);
    }
    return has_any;
}

void dn_p2p_start(void)
{
    static const dn_source queues = {
        .poll = poll_vcis, .rest = dn_trim_if_due, .has_work = has_work, .call_absent = dn_absent_call};
    for (unsigned number = 0; number < DN_VCIS; number++) {
        dn_vci *vci = &dn_vcis[number];
        vci->number = number;
        vci->sought = DN_NOTHING_SOUGHT;
        dn_receive_queues_open(&vci->receive_queues, number);
    }
    dn_vci_open(DN_MAIN_VCI);
    dn_source_open(DN_SOURCE_QUEUES, &queues);
}
