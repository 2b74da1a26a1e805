/* p2p/absent.c: the local peers that have a packet to answer, or a full queue, and may be outside MPI. */
#include "p2p/protocol.h"

/* Names, since an endpoint goes when its job is forgotten, without the lock. */
void dn_absent_list(dn_endpoint *endpoint)
{
    dn_awaited_peers *awaited = &dn_vcis[endpoint->vci].awaited;
    if (awaited->count == awaited->room) {
        awaited->room = dn_max(2 * awaited->room, 8);
        awaited->names = dn_reallocate(awaited->names, awaited->room * sizeof *awaited->names);
    }
    awaited->names[awaited->count++] = endpoint->peer->name;
    dn_background_note_work();
}

/* `caller` is NULL if nobody is to be called. False once the peer has read the packet. */
static bool look_at(dn_endpoint *endpoint, const dn_caller_state *caller)
{
    uint64_t slots_read = atomic_load_explicit(&endpoint->awaited_queue->slots_freed, memory_order_relaxed);
    if (slots_read >= endpoint->awaited_sequence || dn_peer_has_exited(endpoint->peer)) {
        endpoint->awaited_queue = NULL;
        return false;
    }
    if (caller)
        dn_absence_look(&endpoint->absence, endpoint->peer, slots_read, *caller);
    return true;
}

static void look_at_awaited(dn_vci *vci, const dn_caller_state *caller)
{
    dn_awaited_peers *awaited = &vci->awaited;
    for (size_t i = awaited->count; i-- > 0;) {
        dn_peer *peer = dn_peer_acquire(awaited->names[i]);
        dn_endpoint *endpoint = peer ? peer->endpoints[vci->number] : NULL;
        if (!endpoint || !endpoint->awaited_queue || !look_at(endpoint, caller))
            awaited->names[i] = awaited->names[--awaited->count];
        if (peer)
            dn_peer_release(peer);
    }
}

bool dn_absent_awaits_any(dn_vci *vci)
{
    look_at_awaited(vci, NULL);
    return vci->awaited.count > 0;
}

void dn_absent_call(dn_caller_state caller)
{
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        dn_list_each (link, &vci->endpoints_with_backlog) {
            dn_endpoint *endpoint = dn_container_of(link, dn_endpoint, backlog_link);
            if (dn_peer_is_local(endpoint->peer))
                dn_absent_await(endpoint, endpoint->slots_freed + 1);
        }
        look_at_awaited(vci, &caller);
        dn_lock_release(&vci->lock);
    }
}
