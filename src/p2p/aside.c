/* p2p/aside.c: sending and keeping asides. */
#include "p2p/aside.h"

#include "p2p/protocol.h"

static dn_list arrived;

bool dn_aside_send(dn_peer *peer, const void *bytes, size_t size)
{
    dn_lock_acquire(&dn_main_channel->lock);
    dn_outlet *outlet = dn_outlet_to(peer, DN_MAIN_CHANNEL);
    dn_draft draft = dn_packet_reserve(outlet, size);
    if (draft.payload) {
        memcpy(draft.payload, bytes, size);
        dn_packet_publish(outlet, draft, DN_PACKET_ASIDE, (dn_envelope){0});
    }
    dn_lock_release(&dn_main_channel->lock);
    return draft.payload != NULL;
}

/* With no room, the peer has packets to wake it anyway. */
void dn_aside_wake(dn_peer *peer)
{
    if (dn_peer_is_near(peer))
        dn_peer_wake(peer);
    else
        dn_aside_send(peer, "", 0);
}

/* A backlog for a far peer waits only for the network: for its route to open, or to have room. */
uint64_t dn_network_balance(void)
{
    dn_lock_acquire(&dn_main_channel->lock);
    uint64_t balance = dn_fabric_balance() + dn_outgoing_awaits_network();
    dn_lock_release(&dn_main_channel->lock);
    return balance;
}

void dn_aside_keep(const char *payload, size_t size)
{
    if (size > 0) {
        dn_aside *aside = dn_allocate(sizeof *aside + size);
        aside->size = size;
        memcpy(aside->bytes, payload, size);
        dn_list_append(&arrived, &aside->link);
    }
    dn_bell_ring(dn_this_bell); /* this thread may be one that only polls */
}

dn_list dn_asides_take(void)
{
    dn_lock_acquire(&dn_main_channel->lock);
    dn_list taken = arrived;
    arrived = (dn_list){0};
    dn_lock_release(&dn_main_channel->lock);
    return taken;
}
