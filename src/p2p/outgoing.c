/* p2p/outgoing.c: putting packets into a peer's queue, and keeping in order those that find it full. */
#include "p2p/protocol.h"

/* Small enough for the two sides' copies to overlap, and large enough to hide the cost of announcing each.
 * For 1 MiB, pieces of 8 KiB take a quarter longer than pieces of 32; a longer rendezvous has twice the size.
 * A packet goes in halves. For 32 KiB that saves 7%, where quarters would save nothing and slow a stream. */
#define LONGEST_WHOLE_PACKET (16 * DN_KiB)
#define DATA_PIECE (32 * DN_KiB)

/* Something to send. It is in its endpoint's backlog only if it could not all go at once. */
typedef struct dn_backlog_item {
    dn_list_link link;
    uint32_t kind; /* DN_RTS stands for any message that has not started */
    dn_request *send;
    dn_send_signature *signature; /* or NULL; the backlog has a copy of its own */
    dn_envelope envelope;
    dn_rendezvous_info info; /* for DN_DATA, the range that is left */
    char *payload;           /* of a whole packet, in place of `info` */
    size_t size;
} item;

void dn_payload_write(dn_endpoint *endpoint, char *to, const dn_buffer *data, size_t offset, size_t size)
{
    static _Alignas(DN_CACHE_LINE) char stagings[DN_VCIS][DN_LARGEST_PAYLOAD];
    char *staging = stagings[endpoint->vci];
    if (dn_buffer_is_plain(data)) {
        dn_publish(&endpoint->gauge, to, dn_displace(dn_buffer_start(data), (dn_count)offset), size);
    } else if (data->device || size > sizeof *stagings || dn_gauge_allows_in_place(&endpoint->gauge, size)) {
        dn_pack(data, offset, to, size);
    } else {
        dn_pack(data, offset, staging, size);
        dn_publish(&endpoint->gauge, to, staging, size);
    }
}

static void write_growing(dn_endpoint *endpoint, dn_draft draft, const dn_buffer *data, dn_envelope envelope)
{
    size_t step = dn_min(dn_round_up(draft.size / 2 + draft.size % 2, 4 * DN_KiB), DN_EAGER_LIMIT);
    for (size_t offset = 0, piece; offset < draft.size; offset += piece) {
        piece = dn_min(draft.size - offset, step);
        dn_payload_write(endpoint, draft.payload + offset, data, offset, piece);
        dn_packet_extend(draft, offset + piece);
        if (offset == 0)
            dn_packet_publish(endpoint, draft, DN_EAGER_GROWING, envelope);
    }
}

/* For bytes whose send is complete once they are in a packet. */
DN_INLINE void see_them_off(const dn_endpoint *endpoint, size_t size)
{
    if (!endpoint->is_read_in_place && dn_helper_is(DN_HELPER_UNSTARTED) &&
        dn_fabric_may_keep(endpoint->peer, size))
        dn_background_start();
}

static bool put_eager(const dn_buffer *data, dn_endpoint *endpoint, dn_envelope envelope, size_t size)
{
    dn_draft draft = dn_packet_reserve(endpoint, size);
    if (!draft.payload)
        return false;
    if (size > LONGEST_WHOLE_PACKET && !dn_oversubscribed && endpoint->is_read_in_place && !data->device) {
        write_growing(endpoint, draft, data, envelope);
    } else {
        dn_payload_write(endpoint, draft.payload, data, 0, size);
        dn_packet_publish(endpoint, draft, DN_EAGER, envelope);
        see_them_off(endpoint, size);
    }
    return true;
}

static dn_draft reserve_rendezvous_info(dn_endpoint *endpoint)
{
    return dn_packet_reserve(endpoint, offsetof(dn_rts, place.key) + endpoint->transport->key_size);
}

static void write_rendezvous_info(dn_endpoint *endpoint, dn_draft draft, uint32_t kind, dn_envelope envelope,
                                  dn_rendezvous_info info)
{
    memcpy(draft.payload, &info, draft.size);
    dn_packet_publish_awaited(endpoint, draft, kind, envelope);
}

static bool put_rendezvous_info(dn_endpoint *endpoint, uint32_t kind, dn_envelope envelope,
                                dn_rendezvous_info info)
{
    dn_draft draft = reserve_rendezvous_info(endpoint);
    if (draft.payload)
        write_rendezvous_info(endpoint, draft, kind, envelope, info);
    return draft.payload;
}

static bool put_packet(dn_endpoint *endpoint, const item *whole)
{
    dn_draft draft = dn_packet_reserve(endpoint, whole->size);
    if (draft.payload) {
        dn_copy(draft.payload, whole->payload, whole->size);
        dn_packet_publish_awaited(endpoint, draft, whole->kind, whole->envelope);
    }
    return draft.payload;
}

static bool may_be_eager(const dn_peer *peer, size_t size, size_t longest)
{
    return size <= longest && !dn_peer_is_congested(peer);
}

static bool may_be_zero_copy(const dn_request *send, size_t size)
{
    return size > DN_EAGER_LIMIT && size <= dn_request_endpoint(send)->largest_zero_copy &&
           !send->buffer.device && !dn_peer_is_congested(send->peer);
}

static bool put_rts(dn_request *send)
{
    enum { SIZE_WORTH_A_HEAD = 8 * DN_LARGEST_PAYLOAD }; /* since it may be sent in vain */
    dn_endpoint *endpoint = dn_request_endpoint(send);
    dn_draft draft = reserve_rendezvous_info(endpoint), head = {0};
    if (!draft.payload)
        return false;
    dn_rts rts = dn_rendezvous_open(send);
    if (rts.reach != DN_OUT_OF_REACH && rts.size >= SIZE_WORTH_A_HEAD && endpoint->starts_reads_slowly)
        head = dn_packet_reserve(endpoint, DN_LARGEST_PAYLOAD);
    if (head.payload)
        rts.reach = DN_AFTER_HEAD;
    write_rendezvous_info(endpoint, draft, DN_RTS, send->entry.envelope, (dn_rendezvous_info){rts});
    if (head.payload) {
        dn_payload_write(endpoint, head.payload, &send->buffer, 0, head.size);
        dn_packet_publish(endpoint, head, DN_HEAD, (dn_envelope){0});
    }
    return true;
}

static bool put_message(dn_request *send, const dn_send_signature *signature)
{
    const dn_buffer *data = &send->buffer;
    size_t size = dn_buffer_size(data);
    if (send->mode == DN_STANDARD && !signature && may_be_eager(send->peer, size, DN_EAGER_LIMIT)) {
        if (!put_eager(data, dn_request_endpoint(send), send->entry.envelope, size))
            return false;
        dn_request_complete(send);
        return true;
    }
    if (send->mode == DN_STANDARD && !signature && may_be_zero_copy(send, size))
        return dn_zero_copy_put(send);
    bool is_long = signature || dn_long_rts_carries(send, NULL) || dn_send_may_be_exported(send);
    if (!(is_long ? dn_long_rts_put(send, signature) : put_rts(send)))
        return false;
    send->stage = DN_AWAITING_CTS;
    dn_vci_count(dn_request_vci(send), DN_COUNT_RENDEZVOUS_SENDS, 1);
    return true;
}

/* Small pieces let the receiver copy while the sender does. With another rendezvous under way, both sides
 * have work anyway. */
static bool gains_by_overlap(const dn_endpoint *endpoint, size_t bytes_left)
{
    return endpoint->is_read_in_place && bytes_left <= 16 * DATA_PIECE &&
           dn_vcis[endpoint->vci].request_ids.held == 1;
}

static DN_NOINLINE void write_from_device(dn_endpoint *endpoint, dn_draft draft, dn_request *send,
                                          size_t offset)
{
    for (size_t done = 0; done < draft.size;) {
        dn_buffer staged = dn_device_transfer_fetch(send, offset + done, draft.size - done);
        dn_payload_write(endpoint, draft.payload + done, &staged, 0, (size_t)staged.count);
        done += (size_t)staged.count;
    }
}

/* Sends one piece, and takes it off the range. */
static bool put_piece(dn_endpoint *endpoint, dn_request *send, dn_range *range)
{
    size_t size = dn_min(range->size, gains_by_overlap(endpoint, range->size) ? DATA_PIECE : DN_EAGER_LIMIT);
    dn_draft draft = dn_packet_reserve(endpoint, size);
    if (!draft.payload)
        return false;
    if (dn_unlikely(send->buffer.device))
        write_from_device(endpoint, draft, send, range->offset);
    else
        dn_payload_write(endpoint, draft.payload, &send->buffer, range->offset, size);
    dn_packet_publish(endpoint, draft, DN_DATA, dn_envelope_for_request(range->receive, range->offset));
    range->offset += size;
    range->size -= size;
    see_them_off(endpoint, size);
    dn_rendezvous_credit(send, size);
    return true;
}

static dn_hook_state put(dn_endpoint *endpoint, item *item)
{
    /* After a few pieces, arrivals get their turn: the peer may be sending to this process as well. */
    enum { PIECES_IN_A_ROW = 4 };
    switch (item->kind) {
    case DN_RTS:
        return put_message(item->send, item->signature) ? DN_HOOK_DONE : DN_HOOK_IDLE;
    case DN_DATA:
        for (int piece = 0; piece < PIECES_IN_A_ROW; piece++) {
            if (!put_piece(endpoint, item->send, &item->info.range))
                return piece ? DN_HOOK_MOVED : DN_HOOK_IDLE;
            if (item->info.range.size == 0)
                return DN_HOOK_DONE;
        }
        return DN_HOOK_MOVED;
    case DN_ACTIVE:
        return put_packet(endpoint, item) ? DN_HOOK_DONE : DN_HOOK_IDLE;
    default:
        return put_rendezvous_info(endpoint, item->kind, item->envelope, item->info) ? DN_HOOK_DONE
                                                                                     : DN_HOOK_IDLE;
    }
}

static item *keep(dn_vci *vci, const item *original)
{
    dn_list_link *spare = vci->spare_items.last;
    if (!spare)
        return dn_duplicate(original, sizeof *original);
    dn_list_remove(&vci->spare_items, spare);
    return memcpy(dn_container_of(spare, item, link), original, sizeof *original);
}

void dn_outgoing_trim(dn_vci *vci)
{
    dn_list_each (link, &vci->spare_items)
        free(dn_container_of(link, item, link));
    vci->spare_items = (dn_list){0};
}

static void submit(dn_endpoint *endpoint, item *item)
{
    dn_vci *vci = &dn_vcis[endpoint->vci];
    if (dn_list_is_empty(&endpoint->backlog)) {
        /* Once a send is complete, another thread may free the communicator that keeps the peer. */
        dn_peer_retain(endpoint->peer);
        if (put(endpoint, item) == DN_HOOK_DONE) {
            free(item->payload);
            dn_peer_release(endpoint->peer);
            return;
        }
        dn_list_append(&vci->endpoints_with_backlog, &endpoint->backlog_link);
        vci->pending_work++;
        dn_background_note_work();
        /* A thread that sleeps must carry on with it if this one leaves. */
        dn_doorbell_ring(dn_this_doorbell);
    }
    dn_vci_count(vci, DN_COUNT_DELAYED_PACKETS, item->kind != DN_DATA);
    if (item->signature)
        item->signature =
            dn_duplicate(item->signature, offsetof(dn_send_signature, bytes) + item->signature->size);
    item = keep(vci, item);
    if (item->send)
        item->send->waiting = item;
    else
        dn_background_start(); /* no request waits for an answer to leave */
    dn_list_append(&endpoint->backlog, &item->link);
}

static void discard(dn_endpoint *endpoint, item *item)
{
    dn_vci *vci = &dn_vcis[endpoint->vci];
    dn_list_remove(&endpoint->backlog, &item->link);
    free(item->signature);
    free(item->payload);
    dn_list_append(&vci->spare_items, &item->link);
    if (dn_list_is_empty(&endpoint->backlog)) {
        dn_list_remove(&vci->endpoints_with_backlog, &endpoint->backlog_link);
        vci->pending_work--;
        dn_peer_release(endpoint->peer);
    }
}

static bool advance_endpoint(dn_endpoint *endpoint)
{
    bool moved = false;
    dn_list_each (link, &endpoint->backlog) {
        item *first = dn_container_of(link, item, link);
        dn_hook_state state = put(endpoint, first);
        if (state == DN_HOOK_IDLE && !first->send && dn_peer_has_exited(endpoint->peer))
            state = DN_HOOK_DONE; /* a packet that nobody will read */
        moved |= state != DN_HOOK_IDLE;
        if (state != DN_HOOK_DONE)
            break;
        bool was_data = first->kind == DN_DATA;
        discard(endpoint, first);
        if (was_data)
            break;
    }
    return moved;
}

/* Drains the backlog during a burst of sends, since the receiver would otherwise be idle until the sender
 * waits. Not at every send: reading the queue's free count takes that cache line from the receiver. */
static void advance_now_and_then(dn_endpoint *endpoint)
{
    enum { SENDS_BETWEEN_LOOKS = 64 };
    static _Thread_local unsigned sends;
    if (!dn_list_is_empty(&endpoint->backlog) && ++sends % SENDS_BETWEEN_LOOKS == 0 &&
        advance_endpoint(endpoint))
        dn_doorbell_ring(dn_this_doorbell); /* for a thread that waits for one of those */
}

static bool is_to_be_signed(dn_envelope envelope)
{
    return dn_unlikely(dn_observer.wants_signature) && dn_observer.wants_signature(envelope);
}

bool dn_outgoing_eager(const dn_buffer *data, dn_endpoint *endpoint, dn_envelope envelope, size_t longest)
{
    size_t size = dn_buffer_size(data);
    return dn_list_is_empty(&endpoint->backlog) && may_be_eager(endpoint->peer, size, longest) &&
           !is_to_be_signed(envelope) && put_eager(data, endpoint, envelope, size);
}

void dn_outgoing_message(dn_request *send)
{
    send->stage = DN_UNSENT;
    dn_send_signature signature;
    bool is_signed = is_to_be_signed(send->entry.envelope);
    if (is_signed)
        dn_observer.sign(send, &signature);
    dn_endpoint *endpoint = dn_request_endpoint(send);
    advance_now_and_then(endpoint);
    submit(endpoint, &(item){.kind = DN_RTS, .send = send, .signature = is_signed ? &signature : NULL});
}

void dn_outgoing_withdraw(dn_request *send)
{
    discard(dn_request_endpoint(send), send->waiting);
}

void dn_outgoing_data(dn_request *send, dn_range range)
{
    submit(dn_request_endpoint(send), &(item){.kind = DN_DATA, .send = send, .info.range = range});
}

void dn_outgoing_rendezvous_info(dn_endpoint *endpoint, uint32_t kind, dn_envelope envelope,
                                 dn_rendezvous_info info)
{
    if (!dn_list_is_empty(&endpoint->backlog) || !put_rendezvous_info(endpoint, kind, envelope, info))
        submit(endpoint, &(item){.kind = kind, .envelope = envelope, .info = info});
}

void dn_outgoing_packet(dn_endpoint *endpoint, uint32_t kind, dn_envelope envelope, char *payload,
                        size_t size)
{
    submit(endpoint, &(item){.kind = kind, .envelope = envelope, .payload = payload, .size = size});
}

bool dn_outgoing_advance(dn_vci *vci)
{
    bool moved = false;
    dn_list_each (link, &vci->endpoints_with_backlog)
        moved |= advance_endpoint(dn_container_of(link, dn_endpoint, backlog_link));
    return moved;
}
