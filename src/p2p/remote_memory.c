/* p2p/remote_memory.c: the network's RMA, as requests. */
#include "p2p/remote_memory.h"

#include "p2p/network.h"
#include "p2p/protocol.h"

dn_memory_region *dn_memory_register(void *start, size_t bytes, dn_remote_place *place)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_memory_region *memory_region =
        dn_network_is_held() ? dn_fabric_register(start, bytes, DN_RMA_READ | DN_RMA_WRITE, place) : NULL;
    dn_lock_release(&dn_main_vci->lock);
    return memory_region;
}

void dn_memory_deregister(dn_memory_region *memory_region)
{
    if (!memory_region)
        return;
    dn_lock_acquire(&dn_main_vci->lock);
    dn_fabric_deregister(memory_region);
    dn_lock_release(&dn_main_vci->lock);
}

bool dn_remote_prefers_packet(dn_peer *peer, size_t bytes)
{
    dn_lock_acquire(&dn_main_vci->lock);
    bool prefers = dn_burst_has_place_for(peer, bytes);
    dn_lock_release(&dn_main_vci->lock);
    return prefers;
}

static void complete(void *request)
{
    dn_request_complete(request);
}

static bool start(dn_request *request, dn_peer *peer, dn_rma_transfer transfer)
{
    dn_request_reset(request);
    if (transfer.size == 0) {
        dn_request_complete(request);
        return true;
    }
    transfer.finish = complete;
    transfer.argument = request;
    dn_vci_enter(dn_main_vci);
    bool started = dn_fabric_transfer(peer, &transfer);
    dn_lock_release(&dn_main_vci->lock);
    return started;
}

bool dn_remote_read_start(dn_request *request, dn_peer *peer, void *to, dn_remote_place from, size_t bytes)
{
    return start(request, peer,
                 (dn_rma_transfer){.direction = DN_RMA_READ, .here = to, .there = from, .size = bytes});
}

bool dn_remote_write_start(dn_request *request, dn_peer *peer, dn_remote_place to, const void *from,
                           size_t bytes)
{
    return start(
        request, peer,
        (dn_rma_transfer){.direction = DN_RMA_WRITE, .here = (void *)from, .there = to, .size = bytes});
}
