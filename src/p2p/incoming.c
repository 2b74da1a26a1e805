/* p2p/incoming.c: acting on packets, and keeping the messages that no receive wants yet. */
#include "base/settings.h"
#include "base/status.h"
#include "datatype/elements.h"
#include "p2p/protocol.h"
#include "progress/observer.h"

/* Records for short messages are kept for reuse, up to this many. The other VCIs share as many again. */
enum { MOST_SPARE_MESSAGES = 8192 };

static size_t footprint(size_t payload_size)
{
    return offsetof(dn_message, payload) + dn_max(payload_size, sizeof(dn_rts));
}

/* An RTS without data is left out of the budget: it stands for a request that its sender holds. */
static int64_t charge_for(const dn_message *message)
{
    return message->is_rts && message->rts.reach != DN_IN_PACKET ? 0
                                                                 : (int64_t)footprint(message->packet_size);
}

static void account(const dn_vci *vci, int64_t bytes)
{
    int64_t held = dn_vci_count(vci, DN_COUNT_UNEXPECTED_BYTES, bytes);
    int64_t budget = dn_setting_value(DN_SETTING_UNEXPECTED_MIB) * (int64_t)DN_MiB;
    bool was_over = dn_peer_is_congested(dn_this_peer);
    /* A VCI that is well within its share need not read what other threads write. So the VCIs
     * together may pass the budget, but never double it. */
    if (dn_likely(held <= budget / DN_VCIS && !was_over))
        return;
    /* After a change it sums again, since another VCI may have changed meanwhile and seen the old flag.
     */
    while (was_over != (dn_counter_read(DN_COUNT_UNEXPECTED_BYTES) > budget))
        dn_this_peer->control_block->congested = was_over = !was_over;
}

static void keep(dn_vci *vci, const dn_packet *packet, const char *payload)
{
    dn_message *message = vci->spare_messages;
    if (message && packet->size <= sizeof(dn_rts)) {
        vci->spare_messages = message->next_spare;
        vci->spare_message_count--;
    } else {
        message = dn_allocate(footprint(packet->size));
    }
    dn_buffer copy = dn_bytes(dn_message_payload(message), packet->size);
    dn_buffer_fill(&copy, 0, payload, packet->size);
    message->packet_size = packet->size;
    message->was_probed = false;
    message->is_rts = packet->kind == DN_RTS;
    message->size = message->is_rts ? message->rts.size : packet->size;
    if (message->is_rts)
        dn_cancel_note_arrival(vci, message);
    account(vci, charge_for(message));
    dn_unexpected_add(&vci->matcher, &message->filing, packet->envelope);
    dn_vci_count(vci, DN_COUNT_UNEXPECTED_MESSAGES, 1);
    dn_event_raise(DN_EVENT_UNEXPECTED_MESSAGE, packet->envelope.source, packet->envelope.tag,
                   (int64_t)message->size);
}

void dn_incoming_remove(dn_vci *vci, dn_message *message)
{
    dn_unexpected_remove(&vci->matcher, &message->filing);
    if (message->is_rts)
        dn_cancel_note_departure(vci, message);
}

void dn_incoming_forget(dn_vci *vci, dn_message *message)
{
    account(vci, -charge_for(message));
    size_t most_spare = vci == dn_main_vci ? MOST_SPARE_MESSAGES : MOST_SPARE_MESSAGES / DN_VCIS;
    if (message->packet_size <= sizeof(dn_rts) && vci->spare_message_count < most_spare) {
        message->next_spare = vci->spare_messages;
        vci->spare_messages = message;
        vci->spare_message_count++;
    } else {
        free(message);
    }
}

void dn_messages_trim(dn_vci *vci)
{
    for (dn_message *message; (message = vci->spare_messages); free(message))
        vci->spare_messages = message->next_spare;
    vci->spare_message_count = 0;
}

/* A sure sign that the user's two datatypes do not match. Contiguous receives are spared the division. */
DN_INLINE bool splits_an_element(const dn_buffer *buffer, dn_envelope envelope, size_t size)
{
    return !dn_buffer_is_contiguous(buffer) && envelope.context % DN_SUBCONTEXT_COUNT == DN_SUBCONTEXT_USER &&
           dn_type_elements_in(buffer->type, (dn_count)size) == MPI_UNDEFINED;
}

/* Fills in the outcome of a receive, and gives how much of the message fits it. */
DN_INLINE size_t pair(dn_request *receive, dn_envelope envelope, size_t size)
{
    size_t room = dn_buffer_size(&receive->buffer);
    if (dn_unlikely(size > room)) {
        receive->error = MPI_ERR_TRUNCATE;
        receive->message_size = size;
        size = room;
    } else if (dn_unlikely(size < room && splits_an_element(&receive->buffer, envelope, size))) {
        receive->error = MPI_ERR_TYPE;
    }
    receive->stage = DN_MATCHED;
    dn_status_set(&receive->status, envelope.source, envelope.tag, (dn_count)size);
    return size;
}

DN_INLINE void deliver(dn_request *receive, dn_envelope envelope, const char *payload, size_t size)
{
    dn_buffer_fill(&receive->buffer, 0, payload, pair(receive, envelope, size));
    dn_request_complete(receive);
}

static void deliver_growing(dn_vci *vci, const dn_packet *packet, const char *payload)
{
    dn_entry *entry = dn_posted_take(&vci->matcher, packet->envelope);
    if (!entry) {
        dn_packet_await(packet, packet->size);
        keep(vci, packet, payload);
        return;
    }
    dn_request *receive = dn_container_of(entry, dn_request, entry);
    size_t wanted = pair(receive, packet->envelope, packet->size);
    for (size_t done = 0, written; done < packet->size; done = written) {
        written = dn_packet_await(packet, receive->buffer.device ? packet->size : done + 1);
        if (done < wanted)
            dn_buffer_fill(&receive->buffer, done, payload + done, dn_min(written, wanted) - done);
    }
    dn_request_complete(receive);
}

/* A local peer sends only what fits a slot. */
DN_INLINE dn_rendezvous_info rendezvous_info_in(const char *payload, size_t size)
{
    dn_rendezvous_info info = {0};
    if (size >= sizeof info)
        memcpy(&info, payload, sizeof info);
    else
        memcpy(&info, payload, DN_INLINE_PAYLOAD);
    return info;
}

static void deliver_rts(dn_request *receive, dn_envelope envelope, const char *payload, size_t size,
                        bool is_fresh)
{
    __builtin_prefetch(payload + size - 1); /* so that the misses on the RTS and on its data overlap */
    dn_rts rts = rendezvous_info_in(payload, size).rts;
    dn_rts_tail tail = dn_rts_tail_of(payload, size);
    if (tail.signature && dn_observer.matched)
        dn_observer.matched(receive, envelope, tail.signature, tail.signature_size);
    dn_rendezvous_match(receive, &rts, pair(receive, envelope, rts.size), tail.data, is_fresh);
}

void dn_incoming_claim(dn_vci *vci, dn_request *receive, dn_message *message)
{
    dn_envelope envelope = message->filing.entries[0].envelope;
    if (message->is_rts)
        deliver_rts(receive, envelope, dn_message_payload(message), message->packet_size, false);
    else
        deliver(receive, envelope, dn_message_payload(message), message->size);
    dn_incoming_forget(vci, message);
}

bool dn_incoming_claim_first(dn_vci *vci, dn_request *receive)
{
    dn_filing *filing = dn_unexpected_find(&vci->matcher, receive->entry.envelope);
    if (filing) {
        dn_message *message = dn_container_of(filing, dn_message, filing);
        dn_incoming_remove(vci, message);
        dn_incoming_claim(vci, receive, message);
    }
    return filing;
}

static DN_NOINLINE void act_on_other(dn_vci *vci, const dn_packet *packet, const char *payload)
{
    switch (packet->kind) {
    case DN_EAGER_GROWING:
        deliver_growing(vci, packet, payload);
        break;
    case DN_RTS: {
        dn_entry *entry = dn_posted_take(&vci->matcher, packet->envelope);
        if (entry)
            deliver_rts(dn_container_of(entry, dn_request, entry), packet->envelope, payload, packet->size,
                        true);
        else
            keep(vci, packet, payload);
        break;
    }
    case DN_CTS:
        dn_rendezvous_serve(dn_request_id_find(vci, packet->envelope.context),
                            rendezvous_info_in(payload, packet->size).range);
        break;
    case DN_DATA:
        dn_rendezvous_store(dn_request_id_find(vci, packet->envelope.context),
                            dn_envelope_offset(packet->envelope), payload, packet->size);
        break;
    case DN_INVITATION:
        dn_shared_copy_accept(dn_request_id_find(vci, packet->envelope.context),
                              rendezvous_info_in(payload, packet->size).invitation);
        break;
    case DN_COPIED:
        dn_shared_copy_credit(dn_request_id_find(vci, packet->envelope.context),
                              rendezvous_info_in(payload, packet->size).copied);
        break;
    case DN_CANCEL:
        dn_cancel_serve(vci, rendezvous_info_in(payload, packet->size).rts);
        break;
    case DN_CANCELLED:
        dn_cancel_grant(dn_request_id_find(vci, packet->envelope.context));
        break;
    case DN_PACKET_SWITCH:
        dn_receive_queues_switch(&vci->receive_queues, packet);
        break;
    default:
        if (dn_is_active_message(packet->kind))
            dn_am_deliver_local(packet, payload);
    }
}

DN_INLINE void take(dn_vci *vci, const dn_packet *packet, const char *payload)
{
    dn_entry *entry;
    if (packet->kind != DN_EAGER)
        act_on_other(vci, packet, payload);
    else if ((entry = dn_posted_take(&vci->matcher, packet->envelope)))
        deliver(dn_container_of(entry, dn_request, entry), packet->envelope, payload, packet->size);
    else
        keep(vci, packet, payload);
}

void dn_incoming_take(const dn_packet *packet, const char *payload)
{
    take(dn_main_vci, packet, payload);
}

DN_INLINE void take_next(dn_vci *vci, dn_reader *reader)
{
    take(vci, reader->next, dn_reader_payload(reader));
    dn_reader_consume(reader);
}

void dn_incoming_take_next(dn_vci *vci, dn_reader *reader)
{
    take_next(vci, reader);
}

/* Control messages do not count as progress, so they are read apart. True if another kind of packet follows
 * them. */
static DN_COLD bool read_control_messages(dn_reader *reader)
{
    for (; dn_reader_has_packet(reader); dn_reader_consume(reader)) {
        if (reader->next->kind != DN_PACKET_CONTROL_MESSAGE)
            return true;
        dn_am_deliver(reader->next->envelope, dn_reader_payload(reader), reader->next->size);
    }
    return false;
}

DN_INLINE bool has_requests(const dn_vci *vci)
{
    return vci->matcher.line.first || vci->matcher.posted.count || vci->request_ids.held;
}

/* It stops once the program has all that it has asked for. The next slot is in its writer's cache, and a look
 * at it would delay both this reader and that writer: by half, for an exchange between chiplets. */
static DN_NOINLINE void read_queue(dn_vci *vci, dn_reader *reader)
{
    /* A limit, so that one busy sender cannot keep a caller, or the other queues, waiting. */
    size_t allowance = DN_LARGEST_PAYLOAD, cost;
    bool had_requests = has_requests(vci);
    do {
        cost = 2 * sizeof *reader->next + reader->next->size;
        bool was_sought = dn_envelope_accepts(vci->sought, reader->next->envelope);
        take_next(vci, reader);
        if (dn_unlikely(was_sought)) {
            vci->sought = DN_NOTHING_SOUGHT;
            return;
        }
    } while ((!had_requests || has_requests(vci)) && !__builtin_sub_overflow(allowance, cost, &allowance) &&
             dn_reader_has_packet(reader));
}

bool dn_incoming_advance(dn_vci *vci)
{
    bool moved = false;
    dn_receive_queues_count_look(&vci->receive_queues);
    for (dn_reader *reader = vci->receive_queues.readers; reader < vci->receive_queues.end; reader++) {
        if (dn_reader_has_packet(reader) &&
            (dn_likely(reader->next->kind != DN_PACKET_CONTROL_MESSAGE) || read_control_messages(reader))) {
            read_queue(vci, reader);
            moved = true;
        }
    }
    return moved;
}
