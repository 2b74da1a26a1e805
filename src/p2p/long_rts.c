/* p2p/long_rts.c: RTS packets that carry a signature, the data, or the way to a device's memory. */
#include "memory/device/sharing.h"
#include "p2p/protocol.h"

enum { HEAD = sizeof(dn_rts) + sizeof(dn_send_signature_size) };

bool dn_long_rts_carries(const dn_request *send, const dn_send_signature *signature)
{
    size_t size = dn_buffer_size(&send->buffer),
           room = DN_LARGEST_PAYLOAD - HEAD - (signature ? signature->size : 0);
    return size > 0 && size <= room && !dn_peer_is_congested(send->peer);
}

bool dn_long_rts_put(dn_request *send, const dn_send_signature *signature)
{
    dn_send_signature_size signature_size = signature ? signature->size : 0;
    size_t carried = dn_long_rts_carries(send, signature) ? dn_buffer_size(&send->buffer) : 0;
    bool exports = dn_send_may_be_exported(send);
    dn_endpoint *endpoint = dn_request_endpoint(send);
    dn_draft draft =
        dn_packet_reserve(endpoint, HEAD + signature_size + (exports ? sizeof(dn_export) : carried));
    if (!draft.payload)
        return false;
    dn_rts rts = dn_rendezvous_open(send);
    char *rest = draft.payload + HEAD + signature_size;
    if (exports) {
        dn_device_transfer_export(send, &rts, rest);
    } else if (carried) {
        rts.reach = DN_IN_PACKET;
        dn_payload_write(endpoint, rest, &send->buffer, 0, carried);
    }
    memcpy(draft.payload, &rts, sizeof rts);
    memcpy(draft.payload + sizeof rts, &signature_size, sizeof signature_size);
    if (signature)
        memcpy(draft.payload + HEAD, signature->bytes, signature_size);
    dn_packet_publish_awaited(endpoint, draft, DN_RTS, send->entry.envelope);
    return true;
}

dn_rts_tail dn_rts_tail_of(const char *payload, size_t size)
{
    dn_send_signature_size signature_size;
    if (size < HEAD)
        return (dn_rts_tail){0};
    memcpy(&signature_size, payload + sizeof(dn_rts), sizeof signature_size);
    signature_size = dn_min(signature_size, size - HEAD);
    return (dn_rts_tail){signature_size ? payload + HEAD : NULL, payload + HEAD + signature_size,
                         signature_size, size - HEAD - signature_size};
}

void dn_send_signatures_visit(void (*visit)(dn_envelope envelope, const char *signature, size_t size))
{
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        dn_list_each (link, &vci->matcher.arrivals) {
            const dn_message *message = dn_container_of(link, dn_message, filing.arrival);
            dn_rts_tail tail = dn_rts_tail_of(dn_message_payload(message), message->packet_size);
            if (message->is_rts && tail.signature)
                visit(message->filing.entries[0].envelope, tail.signature, tail.signature_size);
        }
        dn_lock_release(&vci->lock);
    }
}
