/* p2p/rendezvous.c: moving a message once its receive is known, by whichever copy is cheapest. */
#include "base/status.h"
#include "p2p/protocol.h"

dn_rts dn_rendezvous_open(dn_request *send)
{
    const dn_buffer *data = &send->buffer;
    dn_request_id_issue(send);
    dn_rts rts = {.sender = dn_this_peer->name, .send = send->request_id, .size = dn_buffer_size(data)};
    send->memory_region = NULL;
    send->shared_copy = NULL;
    if (dn_unlikely(data->device))
        dn_device_transfer_open(send);
    dn_endpoint *endpoint = dn_request_endpoint(send);
    if (dn_buffer_is_plain(data) && endpoint->transport->offer(endpoint, dn_buffer_start(data), rts.size,
                                                               &rts.place, &send->memory_region))
        rts.reach = endpoint->transport->reach;
    return rts;
}

void dn_rendezvous_close(dn_request *request)
{
    dn_request_id_return(request);
    if (request->shared_copy)
        dn_shared_copy_close(request);
    if (request->memory_region)
        dn_fabric_deregister(request->memory_region);
    if (dn_unlikely(request->buffer.device))
        dn_device_transfer_close(request);
}

void dn_rendezvous_credit(dn_request *request, size_t size)
{
    request->remaining -= size;
    if (request->remaining == 0) {
        dn_rendezvous_close(request);
        dn_request_complete(request);
    }
}

void dn_rendezvous_copy_out(dn_request *receive, size_t offset, const char *piece, size_t size)
{
    const dn_buffer *data = &receive->buffer;
    if (dn_unlikely(data->device))
        dn_device_transfer_unpack(receive, offset, piece, size);
    else if (dn_buffer_is_plain(data) && dn_outgrows_cache((size_t)dn_status_bytes(&receive->status)))
        dn_stream_copy(dn_buffer_start(data) + offset, piece, size);
    else
        dn_buffer_fill(data, offset, piece, size);
}

void dn_rendezvous_store(dn_request *receive, size_t offset, const char *piece, size_t size)
{
    (receive->shared_copy ? dn_shared_copy_store : dn_rendezvous_copy_out)(receive, offset, piece, size);
    dn_rendezvous_credit(receive, size);
}

void dn_rendezvous_tell(const dn_request *request, uint32_t kind, dn_rendezvous_info info)
{
    dn_outgoing_rendezvous_info(dn_request_endpoint(request), kind,
                                dn_envelope_for_request(request->peers_request_id, 0), info);
}

void dn_rendezvous_answer(dn_request *receive, size_t size)
{
    receive->stage = DN_RECEIVING;
    receive->remaining = size;
    dn_rendezvous_tell(receive, DN_CTS,
                       (dn_rendezvous_info){.range = {.receive = receive->request_id, .size = size}});
    dn_rendezvous_credit(receive, 0);
}

/* Until the answer, `remaining` counts the parts that are on their way. */
static void finish_part(void *argument)
{
    dn_request *receive = argument;
    if (--receive->remaining == 0)
        dn_rendezvous_answer(receive, 0);
}

static bool start_reading(dn_request *receive, const dn_rts *rts, size_t from, size_t size)
{
    dn_endpoint *endpoint = dn_request_endpoint(receive);
    uint32_t reach = rts->reach == DN_AFTER_HEAD ? DN_ON_NETWORK : rts->reach;
    if (reach != endpoint->transport->reach || !dn_buffer_is_plain(&receive->buffer))
        return false;
    dn_rma_transfer read = {.direction = DN_RMA_READ,
                            .here = dn_buffer_start(&receive->buffer) + from,
                            .there = {rts->place.address + from, rts->place.key},
                            .size = size - from,
                            .finish = finish_part,
                            .argument = receive};
    receive->remaining = from ? 2 : 1;
    return endpoint->transport->read(endpoint, &read);
}

void dn_rendezvous_match(dn_request *receive, const dn_rts *rts, size_t size, const char *data, bool is_fresh)
{
    receive->peer = dn_peer_find(rts->sender);
    if (!receive->peer)
        dn_fatal("a message comes from a job that this process has disconnected from");
    if (rts->reach == DN_IN_PACKET) {
        /* The answer travels while the data is copied. */
        dn_outgoing_rendezvous_info(dn_request_endpoint(receive), DN_CTS,
                                    dn_envelope_for_request(rts->send, 0),
                                    (dn_rendezvous_info){.range = {0}});
        dn_buffer_fill(&receive->buffer, 0, data, size);
        dn_request_complete(receive);
        return;
    }
    receive->peers_request_id = rts->send;
    receive->memory_region = NULL;
    receive->shared_copy = NULL;
    dn_request_id_issue(receive);
    if (dn_shared_copy_invite(receive, rts, size))
        return;
    if (dn_unlikely(receive->buffer.device)) {
        dn_device_transfer_open(receive);
        if (size > 0 && rts->reach == DN_ON_DEVICE && dn_device_transfer_read(receive, rts, data, size))
            return;
    }
    size_t head =
        is_fresh && rts->reach == DN_AFTER_HEAD && size > DN_LARGEST_PAYLOAD ? DN_LARGEST_PAYLOAD : 0;
    if (size == 0 || !start_reading(receive, rts, head, size))
        dn_rendezvous_answer(receive, size);
    else if (head)
        receive->peer->headless = receive;
}

void dn_rendezvous_take_head(dn_name sender, const char *head)
{
    dn_peer *peer = dn_peer_acquire(sender);
    if (!peer)
        return;
    dn_request *receive = peer->headless;
    peer->headless = NULL;
    if (receive) {
        dn_buffer_fill(&receive->buffer, 0, head, DN_LARGEST_PAYLOAD);
        finish_part(receive);
    }
    dn_peer_release(peer);
}

void dn_rendezvous_note_match(dn_request *send, size_t size)
{
    if (send->stage == DN_CANCELLING)
        dn_cancel_forget(send);
    send->stage = DN_MATCHED;
    send->remaining = size;
}

void dn_rendezvous_serve(dn_request *send, dn_range range)
{
    if (!send->shared_copy) /* else this is for the part of it that the kernel has refused */
        dn_rendezvous_note_match(send, range.size);
    if (range.size > 0)
        dn_outgoing_data(send, range);
    else
        dn_rendezvous_credit(send, 0);
}
