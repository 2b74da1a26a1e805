/* transport/shm/endpoint.c: the operations of an endpoint that leads to a local peer. */
#include "base/counters.h"
#include "memory/device/sharing.h"
#include "transport/job.h"

static void open_endpoint(dn_endpoint *endpoint)
{
    endpoint->queue = endpoint->shared_queue = dn_shared_queue_map(endpoint->peer, endpoint->vci);
    endpoint->is_read_in_place = true;
    /* A fastbox's ring is no shorter. Half a ring is free in one piece whenever the ring is empty. */
    endpoint->largest_packet = dn_shared_queue_ring_size(endpoint->peer->job) / 2;
}

/* Only peers of other jobs are forgotten, and those have no fastbox. */
static void close_endpoint(dn_endpoint *endpoint)
{
    dn_imports_forget(endpoint->peer->name);
    dn_queue_unmap(endpoint->shared_queue, dn_shared_queue_ring_size(endpoint->peer->job));
}

static void publish(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind, dn_envelope envelope)
{
    dn_slot_publish(endpoint, *draft, kind, envelope);
}

static bool offer(dn_endpoint *endpoint, void *start, size_t size, dn_remote_place *place,
                  dn_memory_region **region)
{
    (void)endpoint, (void)size, (void)region;
    place->address = (uintptr_t)start;
    return true;
}

/* Another process's memory is read together with that process (direct.h). */
static bool read_offered(dn_endpoint *endpoint, const dn_rma_transfer *transfer)
{
    if (endpoint->peer != dn_this_peer)
        return false;
    memmove(transfer->here, (void *)(uintptr_t)transfer->there.address, transfer->size);
    dn_counter_add_in(endpoint->vci, DN_COUNT_DIRECT_BYTES, (int64_t)transfer->size);
    transfer->finish(transfer->argument);
    return true;
}

const dn_transport dn_shm_transport = {.open = open_endpoint,
                                       .close = close_endpoint,
                                       .reserve = dn_slot_reserve,
                                       .publish = publish,
                                       .offer = offer,
                                       .read = read_offered,
                                       .reach = DN_IN_MEMORY};
