/* p2p/fast_path.h: the shortest way of a message, with no call. It is inline so that the entry points can
 * take it directly. Each function needs the VCI's lock, and does all of its job or nothing.
 */
#pragma once

#include "base/status.h"
#include "p2p/protocol.h"

/* A message that fits one cache line, to a peer that has a fastbox, is written in place. */
DN_INLINE bool dn_send_fast(const void *bytes, size_t size, dn_endpoint *endpoint, dn_envelope envelope)
{
    dn_draft draft;
    if (size > DN_INLINE_PAYLOAD || !dn_list_is_empty(&endpoint->backlog) ||
        atomic_load_explicit(&endpoint->control_block->congested, memory_order_relaxed) ||
        !dn_slot_reserve_fast(endpoint, size, &draft))
        return false;
    dn_copy_short(draft.payload, bytes, size);
    dn_slot_publish(endpoint, draft, DN_EAGER, envelope);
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

DN_INLINE dn_request *dn_isend_fast(const void *bytes, size_t size, dn_vci *vci, dn_endpoint *endpoint,
                                    dn_envelope envelope)
{
    if (dn_unlikely(!vci->spare_requests || !dn_send_fast(bytes, size, endpoint, envelope)))
        return NULL;
    return dn_send_note_done(dn_request_take_spare(vci, &dn_single_send));
}

/* Of a predefined type, while no message is waiting. */
DN_INLINE dn_request *dn_ireceive_fast(dn_buffer data, dn_vci *vci, dn_envelope envelope, dn_comm *comm)
{
    if (dn_unlikely(!vci->spare_requests || !dn_list_is_empty(&vci->matcher.arrivals)))
        return NULL;
    dn_request *receive = dn_request_take_spare(vci, &dn_single_receive);
    dn_request_reset(receive);
    receive->scope = &dn_comm_retain(comm)->scope;
    receive->buffer = data;
    receive->entry.envelope = envelope;
    dn_incoming_post(vci, receive);
    return receive;
}

/* Whether the next packet of a VCI could go from its queue to a buffer without passing other work. */
DN_INLINE bool dn_vci_is_idle(const dn_vci *vci)
{
    return !(vci->matcher.waiting | vci->pending_work);
}

/* One packet in so many from each queue is not received on the fastest path, so that an endless stream cannot
 * starve the other queues and sources. `offset` is 0 for the next packet, and -1 for the last. */
DN_INLINE bool dn_reader_is_due_for_round(const dn_reader *reader, int offset)
{
    return (reader->slots_read + (uint64_t)offset) % DN_CALLS_BETWEEN_ROUNDS == 0;
}

/* Receives the reader's packet, of an idle VCI, if that is the message and has at most `longest` bytes. */
DN_INLINE bool dn_receive_fast(void *bytes, size_t room, size_t longest, dn_reader *reader,
                               dn_envelope envelope, MPI_Status *status)
{
    const dn_packet *packet = reader->next;
    size_t size = packet->size;
    if (dn_unlikely(size > room || size > longest || packet->kind != DN_EAGER ||
                    !dn_envelope_accepts(envelope, packet->envelope)))
        return false;
    dn_status_set(status, packet->envelope.source, packet->envelope.tag, (dn_count)size);
    if (size <= DN_INLINE_PAYLOAD)
        dn_copy_short(bytes, packet->short_payload, size);
    else
        dn_copy(bytes, dn_reader_payload(reader), size);
    dn_reader_consume(reader);
    return true;
}
