/* p2p/stamp.c: offers that carry a stamp. */
#include "p2p/protocol.h"

/* The length up to which real programs count on a send being quick. */
enum { LONGEST_DATA = 8 << 10, HEAD = sizeof(dn_offer) + sizeof(dn_stamp_size) };

dn_inspector dn_inspection;

bool dn_stamped_offer_put(dn_request *send, const dn_stamp *stamp)
{
    dn_stamp_size stamp_size = stamp->size;
    size_t size = dn_buffer_size(&send->buffer), carried = size <= LONGEST_DATA ? size : 0;
    dn_outlet *outlet = dn_request_outlet(send);
    dn_draft draft = dn_packet_reserve(outlet, HEAD + stamp_size + carried);
    if (!draft.payload)
        return false;
    dn_offer offer = dn_rendezvous_offer(send);
    if (carried) {
        offer.reach = DN_IN_PACKET;
        dn_pack(&send->buffer, 0, draft.payload + HEAD + stamp_size, carried);
    }
    memcpy(draft.payload, &offer, sizeof offer);
    memcpy(draft.payload + sizeof offer, &stamp_size, sizeof stamp_size);
    memcpy(draft.payload + HEAD, stamp->bytes, stamp_size);
    dn_packet_publish(outlet, draft, DN_OFFER, send->entry.envelope);
    return true;
}

dn_offer_tail dn_offer_tail_of(const char *payload, size_t size)
{
    dn_stamp_size stamp_size;
    if (size < HEAD)
        return (dn_offer_tail){0};
    memcpy(&stamp_size, payload + sizeof(dn_offer), sizeof stamp_size);
    stamp_size = dn_min(stamp_size, size - HEAD);
    return (dn_offer_tail){payload + HEAD, payload + HEAD + stamp_size, stamp_size, size - HEAD - stamp_size};
}

void dn_stamps_visit(void (*visit)(dn_envelope envelope, const char *stamp, size_t size))
{
    dn_channels_each (channel, dn_open_channels) {
        dn_lock_acquire(&channel->lock);
        dn_list_each (link, &channel->matcher.arrivals) {
            const dn_message *message = dn_container_of(link, dn_message, filing.arrival);
            dn_offer_tail tail = dn_offer_tail_of(dn_message_payload(message), message->packet_size);
            if (message->is_offer && tail.stamp)
                visit(message->filing.entries[0].envelope, tail.stamp, tail.stamp_size);
        }
        dn_lock_release(&channel->lock);
    }
}
