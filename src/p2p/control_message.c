/* p2p/control_message.c: sending and keeping control messages. */
#include "p2p/control_message.h"

#include "p2p/protocol.h"

static dn_list arrived;

bool dn_control_message_send(dn_peer *peer, const void *bytes, size_t size)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_endpoint *endpoint = dn_endpoint_to(peer, DN_MAIN_VCI);
    dn_draft draft = dn_packet_reserve(endpoint, size);
    if (draft.payload) {
        memcpy(draft.payload, bytes, size);
        dn_packet_publish(endpoint, draft, DN_PACKET_CONTROL_MESSAGE, (dn_envelope){0});
    }
    dn_lock_release(&dn_main_vci->lock);
    return draft.payload != NULL;
}

/* With no room, the peer has packets to wake it anyway. */
void dn_control_message_wake(dn_peer *peer)
{
    if (dn_peer_is_local(peer))
        dn_peer_wake(peer);
    else
        dn_control_message_send(peer, "", 0);
}

/* A backlog for a remote peer waits only for the network: for its connection to open, or to have room. */
uint64_t dn_network_balance(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    uint64_t balance = dn_fabric_balance() + dn_outgoing_awaits_network();
    dn_lock_release(&dn_main_vci->lock);
    return balance;
}

void dn_control_message_keep(const char *payload, size_t size)
{
    if (size > 0) {
        dn_control_message *control_message = dn_allocate(sizeof *control_message + size);
        control_message->size = size;
        memcpy(control_message->bytes, payload, size);
        dn_list_append(&arrived, &control_message->link);
    }
    dn_doorbell_ring(dn_this_doorbell); /* this thread may be one that only polls */
}

dn_list dn_control_messages_take(void)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_list taken = arrived;
    arrived = (dn_list){0};
    dn_lock_release(&dn_main_vci->lock);
    return taken;
}
