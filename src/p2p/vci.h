/* p2p/vci.h: all that p2p/ keeps for one VCI, under that VCI's lock. Private to p2p/.
 *
 * No thread holds two of these locks. The main VCI's also guards the network.
 */
#pragma once

#include "base/counters.h"
#include "base/lock.h"
#include "p2p/p2p.h"
#include "transport/fabric/fabric.h"
#include "transport/shm/queue.h"

_Static_assert((int)DN_COUNTER_ROWS == (int)DN_VCIS, "each channel counts in a row of its own");

/* The numbers by which packets name the requests of a rendezvous. */
typedef struct {
    struct dn_request_id_holder *holders;
    uint32_t count, held, first_free;
} dn_request_ids;

/* See absent.c. */
typedef struct {
    dn_name *names;
    size_t count, room;
} dn_awaited_peers;

typedef struct dn_vci {
    _Alignas(DN_APART) dn_lock lock;
    unsigned number;
    /* Endpoints with a backlog, cancellations, and copies. While there are none, only an arrival can need
     * attention. */
    size_t pending_work;
    dn_request *spare_requests;
    dn_matcher matcher;
    dn_receive_queues receive_queues;
    dn_envelope sought; /* by the latest probe, until such a message has come */
    dn_list endpoints_with_backlog;
    dn_list sends_cancelling; /* linked through their entries */
    size_t rounds_until_cancel_check;
    dn_map cancellable; /* see cancel.c */
    bool has_seen_cancel;
    dn_request_ids request_ids;
    dn_awaited_peers awaited;
    dn_list spare_items; /* of backlogs */
    dn_message *spare_messages;
    size_t spare_message_count;
    dn_list copies_to_read, copies_to_write, copies_left_to_sender; /* see shared_copy.c */
} dn_vci;

#define DN_NOTHING_SOUGHT ((dn_envelope){.context = UINT64_MAX})

extern dn_vci dn_vcis[DN_VCIS];
#define dn_main_vci (&dn_vcis[DN_MAIN_VCI])

DN_INLINE dn_vci *dn_vci_of(dn_context context)
{
    return &dn_vcis[dn_context_vci(context)];
}

/* Of a send or a receive. */
DN_INLINE dn_vci *dn_request_vci(const dn_request *request)
{
    return dn_vci_of(request->entry.envelope.context);
}

/* Visits the VCIs whose bits are set. */
#define dn_vcis_each(vci, bits)                                                  \
    for (unsigned vci##_bits = (bits); vci##_bits; vci##_bits &= vci##_bits - 1) \
        for (dn_vci *vci = &dn_vcis[__builtin_ctz(vci##_bits)]; vci; vci = NULL)

/* The VCIs that a thread polls in every round. It leaves the others to their own threads, and looks at
 * them only now and then. */
typedef struct {
    unsigned all, latest; /* a bit for each */
} dn_interests;

extern _Thread_local dn_interests dn_thread_interests;

DN_INLINE void dn_vci_adopt(const dn_vci *vci)
{
    dn_thread_interests.all |= dn_thread_interests.latest = 1U << vci->number;
}

/* Takes the lock, for work that this thread will want to see through. */
DN_INLINE void dn_vci_enter(dn_vci *vci)
{
    if (dn_is_threaded())
        dn_vci_adopt(vci);
    dn_lock_acquire(&vci->lock);
}

/* Releases the lock after work that may have completed what another thread is waiting for. */
DN_INLINE void dn_vci_leave_and_tell(dn_vci *vci)
{
    dn_lock_release(&vci->lock);
    if (dn_is_threaded())
        dn_doorbell_ring(dn_this_doorbell);
}

static inline int64_t dn_vci_count(const dn_vci *vci, dn_counter counter, int64_t amount)
{
    return dn_counter_add_in(vci->number, counter, amount);
}
