/* p2p/zero_copy.c: eager messages that are too long for the transport's own buffers. */
#include "p2p/protocol.h"

typedef struct {
    dn_request *send;
    _Alignas(max_align_t) char bytes[];
} packed_message;

static void finish(void *send)
{
    dn_request_complete(send);
}

static void finish_packed(void *argument)
{
    packed_message *packed = argument;
    finish(packed->send);
    free(packed);
}

static dn_zero_copy payload_of(dn_request *send)
{
    const dn_buffer *data = &send->buffer;
    size_t size = dn_buffer_size(data);
    if (dn_buffer_is_plain(data))
        return (dn_zero_copy){dn_buffer_start(data), size, finish, send};
    packed_message *packed = dn_allocate(sizeof *packed + size);
    packed->send = send;
    dn_pack(data, 0, packed->bytes, size);
    return (dn_zero_copy){packed->bytes, size, finish_packed, packed};
}

bool dn_zero_copy_put(dn_request *send)
{
    dn_endpoint *endpoint = dn_request_endpoint(send);
    dn_draft draft = dn_packet_reserve(endpoint, 0);
    if (!draft.payload)
        return false;
    dn_zero_copy payload = payload_of(send);
    send->stage = DN_LEAVING;
    endpoint->transport->publish_zero_copy(endpoint, &draft, DN_EAGER, send->entry.envelope, &payload);
    return true;
}
