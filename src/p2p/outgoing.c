/* p2p/outgoing.c: putting packets into a peer's queue, and keeping in order those that find it full. */
#include "p2p/protocol.h"

/* Small enough for the two sides' copies to overlap, and large enough to hide the cost of announcing each.
 * For 1 MiB, pieces of 8 KiB take a quarter longer than pieces of 32. For 32 KiB, they take 7% less than
 * pieces of 16. A longer message of either kind has pieces of twice the size. */
#define EAGER_PIECE (8 * DN_KiB)
#define DATA_PIECE (32 * DN_KiB)

/* Something to send. It is in its outlet's backlog only if it could not all go at once. */
typedef struct {
    dn_link link;
    uint32_t kind; /* DN_OFFER stands for any message that has not started */
    dn_request *send;
    dn_stamp *stamp; /* or NULL; the backlog has a copy of its own */
    dn_envelope envelope;
    dn_note note; /* for DN_DATA, the range that is left */
} item;

static void write_payload(dn_outlet *outlet, char *to, const dn_buffer *data, size_t offset, size_t size)
{
    static _Alignas(DN_CACHE_LINE) char stagings[DN_CHANNELS][DN_LARGEST_PAYLOAD];
    char *staging = stagings[outlet->channel];
    if (!dn_outlet_is_near(outlet)) {
        dn_pack(data, offset, to, size);
    } else if (dn_buffer_is_dense(data)) {
        dn_publish(&outlet->gauge, to, dn_displace(dn_buffer_start(data), (dn_count)offset), size);
    } else if (dn_gauge_allows_in_place(&outlet->gauge, size)) {
        dn_pack(data, offset, to, size);
    } else {
        dn_pack(data, offset, staging, size);
        dn_publish(&outlet->gauge, to, staging, size);
    }
}

static void write_growing(dn_outlet *outlet, dn_draft draft, const dn_buffer *data, dn_envelope envelope)
{
    for (size_t offset = 0, piece; offset < draft.size; offset += piece) {
        piece = dn_min(draft.size - offset, draft.size > 4 * EAGER_PIECE ? 2 * EAGER_PIECE : EAGER_PIECE);
        write_payload(outlet, draft.payload + offset, data, offset, piece);
        dn_packet_extend(draft, offset + piece);
        if (offset == 0)
            dn_packet_publish(outlet, draft, DN_EAGER_GROWING, envelope);
    }
}

static bool put_eager(const dn_buffer *data, dn_outlet *outlet, dn_envelope envelope, size_t size)
{
    dn_draft draft = dn_packet_reserve(outlet, size);
    if (!draft.payload)
        return false;
    if (size > EAGER_PIECE && !dn_crowded && dn_outlet_is_near(outlet)) {
        write_growing(outlet, draft, data, envelope);
    } else {
        write_payload(outlet, draft.payload, data, 0, size);
        dn_packet_publish(outlet, draft, DN_EAGER, envelope);
    }
    return true;
}

static dn_draft reserve_note(dn_outlet *outlet)
{
    return dn_packet_reserve(outlet, dn_outlet_is_near(outlet) ? DN_INLINE_PAYLOAD : sizeof(dn_note));
}

static void write_note(dn_outlet *outlet, dn_draft draft, uint32_t kind, dn_envelope envelope, dn_note note)
{
    memcpy(draft.payload, &note, draft.size);
    dn_packet_publish(outlet, draft, kind, envelope);
}

static bool put_note(dn_outlet *outlet, uint32_t kind, dn_envelope envelope, dn_note note)
{
    dn_draft draft = reserve_note(outlet);
    if (draft.payload)
        write_note(outlet, draft, kind, envelope, note);
    return draft.payload;
}

static bool may_be_eager(const dn_peer *peer, size_t size)
{
    return size <= DN_EAGER_LIMIT && !dn_peer_is_congested(peer);
}

static bool put_offer(dn_request *send)
{
    enum { SIZE_WORTH_A_HEAD = 8 * DN_LARGEST_PAYLOAD }; /* since it may be sent in vain */
    dn_outlet *outlet = dn_request_outlet(send);
    dn_draft draft = reserve_note(outlet), head = {0};
    if (!draft.payload)
        return false;
    dn_offer offer = dn_rendezvous_offer(send);
    if (offer.reach == DN_ON_NETWORK && offer.size >= SIZE_WORTH_A_HEAD && dn_fabric_is_slow())
        head = dn_packet_reserve(outlet, DN_LARGEST_PAYLOAD);
    if (head.payload)
        offer.reach = DN_AFTER_HEAD;
    write_note(outlet, draft, DN_OFFER, send->entry.envelope, (dn_note){offer});
    if (head.payload) {
        write_payload(outlet, head.payload, &send->buffer, 0, head.size);
        dn_packet_publish(outlet, head, DN_HEAD, (dn_envelope){0});
    }
    return true;
}

static bool put_message(dn_request *send, const dn_stamp *stamp)
{
    const dn_buffer *data = &send->buffer;
    size_t size = dn_buffer_size(data);
    if (send->mode == DN_STANDARD && !stamp && may_be_eager(send->peer, size)) {
        if (!put_eager(data, dn_request_outlet(send), send->entry.envelope, size))
            return false;
        dn_request_complete(send);
        return true;
    }
    if (!(stamp ? dn_stamped_offer_put(send, stamp) : put_offer(send)))
        return false;
    send->stage = DN_OFFERED;
    dn_channel_count(dn_request_channel(send), DN_COUNT_RENDEZVOUS_SENDS, 1);
    return true;
}

/* With another rendezvous under way, both sides have work anyway. */
static bool gains_by_overlap(const dn_outlet *outlet, size_t bytes_left)
{
    return dn_outlet_is_near(outlet) && bytes_left <= 16 * DATA_PIECE &&
           dn_channels[outlet->channel].tickets.held == 1;
}

/* Sends one piece, and takes it off the range. */
static bool put_piece(dn_outlet *outlet, dn_request *send, dn_range *range)
{
    size_t size = dn_min(range->size, gains_by_overlap(outlet, range->size) ? DATA_PIECE : DN_EAGER_LIMIT);
    dn_draft draft = dn_packet_reserve(outlet, size);
    if (!draft.payload)
        return false;
    write_payload(outlet, draft.payload, &send->buffer, range->offset, size);
    dn_packet_publish(outlet, draft, DN_DATA, dn_address_to(range->receive, range->offset));
    range->offset += size;
    range->size -= size;
    dn_rendezvous_credit(send, size);
    return true;
}

static dn_task_state put(dn_outlet *outlet, item *item)
{
    /* After a few pieces, arrivals get their turn: the peer may be sending to this process as well. */
    enum { PIECES_IN_A_ROW = 4 };
    switch (item->kind) {
    case DN_OFFER:
        return put_message(item->send, item->stamp) ? DN_TASK_DONE : DN_TASK_IDLE;
    case DN_DATA:
        for (int piece = 0; piece < PIECES_IN_A_ROW; piece++) {
            if (!put_piece(outlet, item->send, &item->note.range))
                return piece ? DN_TASK_MOVED : DN_TASK_IDLE;
            if (item->note.range.size == 0)
                return DN_TASK_DONE;
        }
        return DN_TASK_MOVED;
    default:
        return put_note(outlet, item->kind, item->envelope, item->note) ? DN_TASK_DONE : DN_TASK_IDLE;
    }
}

static void submit(dn_outlet *outlet, item *item)
{
    dn_channel *channel = &dn_channels[outlet->channel];
    if (dn_list_is_empty(&outlet->backlog)) {
        /* Once a send is complete, another thread may free the communicator that keeps the peer. */
        dn_peer_retain(outlet->peer);
        if (put(outlet, item) == DN_TASK_DONE) {
            dn_peer_release(outlet->peer);
            return;
        }
        dn_list_append(&channel->outlets_with_backlog, &outlet->backlog_link);
        channel->chores++;
        dn_bell_ring(dn_this_bell); /* a thread that sleeps must carry on with it if this one leaves */
    }
    dn_channel_count(channel, DN_COUNT_DELAYED_PACKETS, item->kind != DN_DATA);
    if (item->stamp)
        item->stamp = dn_duplicate(item->stamp, offsetof(dn_stamp, bytes) + item->stamp->size);
    dn_list_append(&outlet->backlog, dn_duplicate(item, sizeof *item));
}

static void discard(dn_outlet *outlet, item *item)
{
    dn_channel *channel = &dn_channels[outlet->channel];
    dn_list_remove(&outlet->backlog, &item->link);
    free(item->stamp);
    free(item);
    if (dn_list_is_empty(&outlet->backlog)) {
        dn_list_remove(&channel->outlets_with_backlog, &outlet->backlog_link);
        channel->chores--;
        dn_peer_release(outlet->peer);
    }
}

static bool advance_outlet(dn_outlet *outlet)
{
    bool moved = false;
    dn_list_each (link, &outlet->backlog) {
        item *first = dn_container_of(link, item, link);
        dn_task_state state = put(outlet, first);
        if (state == DN_TASK_IDLE && !first->send && dn_peer_has_exited(outlet->peer))
            state = DN_TASK_DONE; /* a note that nobody will read */
        moved |= state != DN_TASK_IDLE;
        if (state != DN_TASK_DONE)
            break;
        bool was_data = first->kind == DN_DATA;
        discard(outlet, first);
        if (was_data)
            break;
    }
    return moved;
}

/* Or the peer would stand idle from when a burst of sends fills its queue until the sender waits. A look at
 * every send would take the queue's count from under the reader. */
static void advance_now_and_then(dn_outlet *outlet)
{
    enum { SENDS_BETWEEN_LOOKS = 64 };
    static _Thread_local unsigned sends;
    if (!dn_list_is_empty(&outlet->backlog) && ++sends % SENDS_BETWEEN_LOOKS == 0 && advance_outlet(outlet))
        dn_bell_ring(dn_this_bell); /* for a thread that waits for one of those */
}

static bool is_to_be_stamped(dn_envelope envelope)
{
    return dn_unlikely(dn_checking) && dn_inspection.wants(envelope);
}

bool dn_outgoing_eager(const dn_buffer *data, dn_outlet *outlet, dn_envelope envelope)
{
    size_t size = dn_buffer_size(data);
    return dn_list_is_empty(&outlet->backlog) && may_be_eager(outlet->peer, size) &&
           !is_to_be_stamped(envelope) && put_eager(data, outlet, envelope, size);
}

void dn_outgoing_message(dn_request *send)
{
    send->stage = DN_UNSENT;
    dn_stamp stamp;
    bool is_stamped = is_to_be_stamped(send->entry.envelope);
    if (is_stamped)
        dn_inspection.stamp(send, &stamp);
    dn_outlet *outlet = dn_request_outlet(send);
    advance_now_and_then(outlet);
    submit(outlet, &(item){.kind = DN_OFFER, .send = send, .stamp = is_stamped ? &stamp : NULL});
}

void dn_outgoing_withdraw(dn_request *send)
{
    dn_outlet *outlet = dn_request_outlet(send);
    dn_link *link = outlet->backlog.first;
    while (dn_container_of(link, item, link)->send != send)
        link = link->next;
    discard(outlet, dn_container_of(link, item, link));
}

void dn_outgoing_data(dn_request *send, dn_range range)
{
    submit(dn_request_outlet(send), &(item){.kind = DN_DATA, .send = send, .note.range = range});
}

void dn_outgoing_note(dn_outlet *outlet, uint32_t kind, dn_envelope envelope, dn_note note)
{
    if (!dn_list_is_empty(&outlet->backlog) || !put_note(outlet, kind, envelope, note))
        submit(outlet, &(item){.kind = kind, .envelope = envelope, .note = note});
}

bool dn_outgoing_advance(dn_channel *channel)
{
    bool moved = false;
    dn_list_each (link, &channel->outlets_with_backlog)
        moved |= advance_outlet(dn_container_of(link, dn_outlet, backlog_link));
    return moved;
}

bool dn_outgoing_awaits_network(void)
{
    dn_list_each (link, &dn_main_channel->outlets_with_backlog) {
        const dn_outlet *outlet = dn_container_of(link, dn_outlet, backlog_link);
        if (!dn_outlet_is_near(outlet) && !dn_peer_has_exited(outlet->peer))
            return true;
    }
    return false;
}
