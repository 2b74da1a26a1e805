#include "transport/endpoint.h"

#include "base/memory.h"
#include "transport/shm/queue.h"

dn_endpoint *dn_endpoint_open(dn_peer *peer, unsigned vci)
{
    static dn_queue never_open;
    dn_endpoint *endpoint = dn_allocate_apart(sizeof *endpoint);
    endpoint->queue = &never_open;
    endpoint->control_block = peer->control_block;
    endpoint->transport = dn_peer_is_local(peer) ? &dn_shm_transport : &dn_fabric_transport;
    endpoint->peer = peer;
    endpoint->vci = (unsigned char)vci;
    endpoint->transport->open(endpoint);
    return peer->endpoints[vci] = endpoint;
}
