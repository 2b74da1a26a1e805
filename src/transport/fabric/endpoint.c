/* transport/fabric/endpoint.c: the operations of an endpoint that leads to a remote peer. */
#include "transport/fabric/connection.h"

static void open_endpoint(dn_endpoint *endpoint)
{
    endpoint->gauge.is_off = true;
    endpoint->starts_reads_slowly = dn_ofi_is_tcp;
    endpoint->largest_packet = DN_LARGEST_PAYLOAD;
    endpoint->largest_zero_copy = dn_ofi_can_gather ? (uint32_t)dn_largest_arrival() : 0;
}

/* The connection outlives the endpoint, until both sides have finished with it. */
static void close_endpoint(dn_endpoint *endpoint)
{
    if (endpoint->peer->connection)
        endpoint->peer->connection->peers--;
}

/* Registering memory pays only for a message that is too long for one packet. */
static bool offer(dn_endpoint *endpoint, void *start, size_t size, dn_remote_place *place,
                  dn_memory_region **region)
{
    if (size <= DN_LARGEST_PAYLOAD)
        return false;
    dn_path_prepare(endpoint->peer->connection);
    *region = dn_fabric_register(start, size, DN_RMA_READ, place);
    return *region;
}

static bool read_offered(dn_endpoint *endpoint, const dn_rma_transfer *transfer)
{
    return dn_fabric_transfer(endpoint->peer, transfer);
}

const dn_transport dn_fabric_transport = {.open = open_endpoint,
                                          .close = close_endpoint,
                                          .reserve = dn_frame_reserve,
                                          .publish = dn_frame_publish,
                                          .publish_zero_copy = dn_frame_publish_zero_copy,
                                          .offer = offer,
                                          .read = read_offered,
                                          .reach = DN_ON_NETWORK,
                                          .key_size = sizeof(uint64_t)};
