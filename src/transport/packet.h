/* transport/packet.h: packets, and the queues in shared memory that carry them to local peers.
 *
 * Packets from one process to another on one VCI arrive whole and in order. On each VCI a process has
 * a shared queue that all may write to. It lends fastboxes to the first peers that keep it busy. Both kinds
 * are a ring of slots of one cache line, and beside it a ring of bytes for payloads that do not fit a slot. A
 * slot only ever holds a header, so old payload is never mistaken for an arrival, and a reader never writes
 * to a slot.
 *
 * One thread at a time may use the endpoints and the receive queues of a VCI: p2p/ holds its lock. */
#pragma once

#include "base/tsan.h"
#include "transport/fabric/fabric.h"

enum {
    DN_QUEUE_SLOTS = 512,
    /* By the time that a line is written again, it has left its reader's own cache: a MiB passes in 43
     * microseconds, and in 62 through a ring of 256 KiB. */
    DN_QUEUE_BYTES = 1 << 20,
    DN_FASTBOXES = 16,  /* that one process lends, and so polls */
    DN_SLOTS_AHEAD = 8, /* that a writer prefetches, so that a stream's cache misses overlap */
    DN_INLINE_PAYLOAD = 32,
    DN_LARGEST_PAYLOAD = 64 << 10,
};

/* The first kind is the transport's own. A control message is no part of the program's own traffic: it may be
 * lost to a peer that has gone, and its arrival is no news. */
enum { DN_PACKET_SWITCH, DN_PACKET_CONTROL_MESSAGE, DN_FIRST_PACKET_KIND };

typedef struct {
    _Alignas(DN_CACHE_LINE) _Atomic uint32_t sequence; /* its number in the queue, from 1, once it is whole */
    uint32_t kind;
    uint32_t size;     /* of the payload */
    uint32_t position; /* of a longer payload in the ring of bytes, counted from the queue's start */
    dn_envelope envelope;
    union {
        char short_payload[DN_INLINE_PAYLOAD];
        _Atomic uint32_t written; /* how much is there, of a long payload that was published early */
    };
} dn_packet;

/* `taken` and `freed` each hold a count of slots above a count of bytes. Both counts wrap round. */
typedef struct dn_queue {
    _Alignas(DN_APART) _Atomic uint64_t taken; /* of a shared queue; a fastbox's writer counts for itself */
    _Atomic uint32_t
        fastbox_requests; /* of the main shared queue: how many writers have asked for a fastbox */
    _Alignas(DN_APART) _Atomic uint64_t freed;
    _Atomic uint64_t wanted; /* bit (place mod 64) of each writer that has found the queue full */
    _Alignas(DN_APART) dn_packet slots[DN_QUEUE_SLOTS];
    char bytes[DN_QUEUE_BYTES];
} dn_queue;

/* ---- Writing: reserve, fill in, publish. ---- */

/* The way to one peer on one VCI. p2p/ owns `backlog`, `backlog_link` and `gauge`. */
typedef struct dn_endpoint {
    dn_queue *queue;                   /* NULL if the peer is remote */
    dn_control_block *control_block;   /* up to date only if it is local */
    uint32_t slots_taken, bytes_taken; /* from a fastbox */
    uint32_t slots_freed, bytes_freed; /* as last read from the queue */
    uint32_t fast_path_ends;           /* dn_slot_reserve_fast may count `slots_taken` up to here */
    uint32_t shared_queue_packets;
    uint32_t fastbox_number; /* its place, from 1, among those that asked the peer for a fastbox */
    bool has_fastbox;
    unsigned char vci;
    dn_list backlog;
    dn_list_link backlog_link;
    dn_gauge gauge;
    dn_peer *peer;
} dn_endpoint;

dn_endpoint *dn_endpoint_open(dn_peer *peer, unsigned vci);

DN_INLINE dn_endpoint *dn_endpoint_to(dn_peer *peer, unsigned vci)
{
    return dn_likely(peer->endpoints[vci]) ? peer->endpoints[vci] : dn_endpoint_open(peer, vci);
}

static inline bool dn_endpoint_is_local(const dn_endpoint *endpoint)
{
    return endpoint->queue;
}

typedef struct {
    dn_packet *packet; /* its slot; NULL for a remote peer */
    char *payload;     /* NULL when there is no room; this process wakes when there is */
    uint32_t sequence, size, position;
} dn_draft;

dn_draft dn_slot_reserve(dn_endpoint *endpoint, size_t size);

static inline dn_draft dn_packet_reserve(dn_endpoint *endpoint, size_t size)
{
    if (dn_endpoint_is_local(endpoint))
        return dn_slot_reserve(endpoint, size);
    return (dn_draft){.payload = dn_fabric_reserve(endpoint->peer), .size = (uint32_t)size};
}

/* As dn_slot_reserve for a payload that fits the slot, but gives up when that takes any effort. */
DN_INLINE bool dn_slot_reserve_fast(dn_endpoint *endpoint, size_t size, dn_draft *draft)
{
    uint32_t slot = endpoint->slots_taken;
    if (dn_unlikely(slot == endpoint->fast_path_ends))
        return false;
    dn_packet *packet = &endpoint->queue->slots[slot % DN_QUEUE_SLOTS];
    endpoint->slots_taken = slot + 1;
    dn_prefetch_to_write((char *)packet + DN_SLOTS_AHEAD * sizeof *packet);
    *draft = (dn_draft){packet, packet->short_payload, slot + 1, (uint32_t)size, 0};
    return true;
}

DN_INLINE void dn_slot_publish(dn_endpoint *endpoint, dn_draft draft, uint32_t kind, dn_envelope envelope)
{
    /* The header is written in one go, as the reader takes the line back each time that it looks. */
    draft.packet->kind = kind;
    draft.packet->size = draft.size;
    draft.packet->position = draft.position;
    draft.packet->envelope = envelope;
    dn_tsan_release();
    /* Release: a reader that sees the sequence number also sees the rest. */
    atomic_store_explicit(&draft.packet->sequence, draft.sequence, memory_order_release);
    dn_doorbell_ring(&endpoint->control_block->doorbell);
}

DN_INLINE void dn_packet_publish(dn_endpoint *endpoint, dn_draft draft, uint32_t kind, dn_envelope envelope)
{
    if (draft.packet)
        dn_slot_publish(endpoint, draft, kind, envelope);
    else
        dn_fabric_publish(endpoint->peer, draft.payload, draft.size, kind, envelope);
}

/* In a slot, a long packet may be published before it is whole, so that its reader copies while its writer
 * does. Its kind must tell the reader so. Call this before publishing it, and again after each further piece.
 */
static inline void dn_packet_extend(dn_draft draft, size_t written)
{
    atomic_store_explicit(&draft.packet->written, (uint32_t)written, memory_order_release);
}

/* ---- Reading: find a reader with a packet, use the packet, consume it. ---- */

typedef struct {
    dn_packet *next; /* the slot in which the next packet will appear */
    dn_queue *queue;
    uint32_t slots_read, bytes_read;
} dn_reader;

/* The queues that this process reads on one VCI. The shared queue is the first. */
typedef struct {
    dn_reader *latest, *end;
    dn_reader readers[1 + DN_FASTBOXES];
} dn_receive_queues;

void dn_receive_queues_open(dn_receive_queues *receive_queues, unsigned vci);

DN_INLINE bool dn_reader_has_packet(const dn_reader *reader)
{
    /* Acquire: pairs with dn_slot_publish. */
    if (atomic_load_explicit(&reader->next->sequence, memory_order_acquire) != reader->slots_read + 1)
        return false;
    dn_tsan_acquire();
    return true;
}

/* NULL when all queues are empty. The readers take turns, so that no sender is passed over for long. */
DN_INLINE dn_reader *dn_receive_queues_next_with_packet(dn_receive_queues *receive_queues)
{
    dn_reader *reader = receive_queues->latest;
    do {
        if (++reader == receive_queues->end)
            reader = receive_queues->readers;
        if (dn_reader_has_packet(reader))
            return receive_queues->latest = reader;
    } while (reader != receive_queues->latest);
    return NULL;
}

DN_INLINE const char *dn_reader_payload(const dn_reader *reader)
{
    const dn_packet *packet = reader->next;
    return packet->size <= DN_INLINE_PAYLOAD ? packet->short_payload
                                             : reader->queue->bytes + packet->position % DN_QUEUE_BYTES;
}

/* Waits until a packet that was published early has at least `size` bytes, and gives how many it has. The
 * wait is short and needs nothing of this process: the writer has its room, and does nothing else. */
size_t dn_packet_await(const dn_packet *packet, size_t size);

void dn_queue_wake_writers(dn_queue *queue);

DN_INLINE void dn_reader_consume(dn_reader *reader)
{
    const dn_packet *packet = reader->next;
    dn_queue *queue = reader->queue;
    if (packet->size > DN_INLINE_PAYLOAD)
        reader->bytes_read = packet->position + dn_round_up(packet->size, DN_CACHE_LINE);
    reader->next = &queue->slots[++reader->slots_read % DN_QUEUE_SLOTS];
    /* Release: a writer that sees the room also sees that it has been read. */
    atomic_store_explicit(&queue->freed, (uint64_t)reader->slots_read << 32 | reader->bytes_read,
                          memory_order_release);
    atomic_signal_fence(memory_order_seq_cst); /* as in dn_doorbell_ring */
    if (dn_unlikely(atomic_load_explicit(&queue->wanted, memory_order_relaxed)))
        dn_queue_wake_writers(queue);
}

/* Whether every packet published so far has been consumed. In the shared queue, one may lie behind a slot
 * that another writer has reserved and not yet filled. */
bool dn_receive_queues_is_exhausted(dn_receive_queues *receive_queues);

/* Acts on a packet of kind DN_PACKET_SWITCH, which the caller then consumes. */
void dn_receive_queues_switch(dn_receive_queues *receive_queues, const dn_packet *packet);
