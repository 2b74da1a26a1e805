/* p2p/haste.h: the shortest way of a message, with no call. It is inline so that the entry points can
 * take it directly. Each function needs the channel's lock, and does all of its job or nothing.
 */
#pragma once

#include "base/status.h"
#include "p2p/protocol.h"

/* A message that fits one cache line, to a peer that has a private queue, is written in place. */
DN_INLINE bool dn_send_in_haste(const void *bytes, size_t size, dn_outlet *outlet, dn_envelope envelope)
{
    dn_draft draft;
    if (size > DN_INLINE_PAYLOAD || !dn_list_is_empty(&outlet->backlog) ||
        atomic_load_explicit(&outlet->nameplate->congested, memory_order_relaxed) ||
        !dn_slot_reserve_quickly(outlet, size, &draft))
        return false;
    dn_copy_short(draft.payload, bytes, size);
    dn_slot_publish(outlet, draft, DN_EAGER, envelope);
    return true;
}

/* A send that is over before the call returns needs a request only to say so, and holds on to nothing. */
DN_INLINE dn_request *dn_send_note_done(dn_request *send)
{
    send->error = MPI_SUCCESS;
    dn_status_set(&send->status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    dn_request_complete(send);
    return send;
}

DN_INLINE dn_request *dn_isend_in_haste(const void *bytes, size_t size, dn_channel *channel,
                                        dn_outlet *outlet, dn_envelope envelope)
{
    if (dn_unlikely(!channel->spare_requests || !dn_send_in_haste(bytes, size, outlet, envelope)))
        return NULL;
    return dn_send_note_done(dn_request_take_spare(channel, &dn_single_send));
}

/* Of a predefined type, while no message is waiting. */
DN_INLINE dn_request *dn_ireceive_in_haste(dn_buffer data, dn_channel *channel, dn_envelope envelope,
                                           dn_comm *comm)
{
    if (dn_unlikely(!channel->spare_requests || !dn_list_is_empty(&channel->matcher.arrivals)))
        return NULL;
    dn_request *receive = dn_request_take_spare(channel, &dn_single_receive);
    dn_request_reset(receive);
    receive->scope = &dn_comm_retain(comm)->scope;
    receive->buffer = data;
    receive->entry.envelope = envelope;
    dn_incoming_post(channel, receive);
    return receive;
}

/* Whether the next packet of a channel could go from its queue to a buffer without passing other work. */
DN_INLINE bool dn_channel_is_idle(const dn_channel *channel)
{
    return !(channel->matcher.waiting | channel->chores);
}

DN_INLINE bool dn_packet_is_message_for(const dn_packet *packet, dn_envelope wanted)
{
    return packet->kind == DN_EAGER && dn_envelope_accepts(wanted, packet->envelope);
}

/* A message that fits one cache line, and comes next in the queue that had the last one. */
DN_INLINE bool dn_receive_in_haste(void *bytes, size_t room, dn_channel *channel, dn_envelope envelope,
                                   MPI_Status *status)
{
    dn_reader *reader = channel->inlet.latest;
    if (!dn_channel_is_idle(channel) || !dn_reader_has_packet(reader))
        return false;
    const dn_packet *packet = reader->next;
    size_t size = packet->size;
    if (dn_unlikely(size > room || size > DN_INLINE_PAYLOAD || !dn_packet_is_message_for(packet, envelope)))
        return false;
    dn_status_set(status, packet->envelope.source, packet->envelope.tag, (dn_count)size);
    dn_copy_short(bytes, packet->short_payload, size);
    dn_reader_consume(reader);
    return true;
}
