/* transport/shm/queue.h: the queues in shared memory that carry packets to local peers.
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
#include "transport/endpoint.h"

enum {
    DN_QUEUE_SLOTS = 512,
    /* By the time that a line is written again, it has left its reader's own cache: a MiB passes in 43
     * microseconds, and in 62 through a ring of 256 KiB. */
    DN_QUEUE_BYTES = 1 << 20,
    DN_FASTBOXES = 16,  /* that one process lends, and so polls */
    DN_SLOTS_AHEAD = 8, /* that a writer prefetches, so that a stream's cache misses overlap */
};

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

dn_draft dn_slot_reserve(dn_endpoint *endpoint, size_t size);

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
