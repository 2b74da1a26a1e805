/* transport/shm/queue.h: the queues in shared memory that carry packets to local peers.
 *
 * A queue is a ring of slots of one cache line, and beside it a ring of bytes for payloads that do not fit a
 * slot. A slot only ever holds a header, so old payload is never mistaken for an arrival, and a reader never
 * writes to a slot.
 *
 * On each VCI a process reads one shared queue, which all may write to. A fastbox is a queue with one writer,
 * which so needs no atomic instruction. It belongs to that writer, who points it at a reader that it keeps
 * busy, and elsewhere once that has ended (fastbox.c). A reader stops polling the fastboxes that have been
 * idle (receive_queues.c). Neither waits for the other to agree, so either may be asleep, outside MPI or
 * dead.
 *
 * One thread at a time may use the endpoints and the receive queues of a VCI: p2p/ holds its lock. */
#pragma once

#include "base/tsan.h"
#include "transport/endpoint.h"

enum {
    DN_QUEUE_SLOTS = 512,
    DN_QUEUE_SHARES = 512,
    /* A lap of the ring of bytes counts as this many. A shorter ring skips the positions that it lacks. */
    DN_RING_SPAN = 1 << 20,
    DN_SLOTS_AHEAD = 8,        /* that a writer prefetches, so that a stream's cache misses overlap */
    DN_LONGEST_FORESEEN = 512, /* a reader that looks at more lines takes them from a writer in mid-copy */
};

/* Counts of slots have 64 bits and never repeat. Positions in the ring of bytes have 32, and wrap round. */
typedef struct dn_queue {
    _Atomic uint64_t shares[DN_QUEUE_SHARES]; /* of a shared queue's reader: see direct.h */

    /* Of a shared queue: the low half of the count of slots, above the position. A fastbox's writer counts
     * for itself. */
    _Alignas(DN_APART) _Atomic uint64_t taken;

    /* The slot at which dn_slot_reserve_fast gives up. It is 0 in a shared queue, and a reader sets it to 0
     * to ask the writer to leave an idle fastbox. */
    _Alignas(DN_APART) _Atomic uint64_t fast_path_end;
    _Atomic uint32_t fastboxes_polled; /* of a shared queue: about how many its reader polls beside it */

    _Alignas(DN_APART) _Atomic uint64_t slots_freed;
    _Atomic uint32_t bytes_freed;
    _Atomic uint64_t wanted; /* bit (place mod 64) of each writer that has found the queue full */

    _Alignas(DN_APART) dn_packet slots[DN_QUEUE_SLOTS];
    char bytes[];
} dn_queue;

/* ---- Writing: reserve, fill in, publish. ---- */

dn_draft dn_slot_reserve(dn_endpoint *endpoint, size_t size);

/* As dn_slot_reserve for a payload that fits the slot, but gives up when that takes any effort. It may be
 * tried on any endpoint. */
DN_INLINE bool dn_slot_reserve_fast(dn_endpoint *endpoint, size_t size, dn_draft *draft)
{
    uint64_t slot = endpoint->slots_taken;
    /* Relaxed: a reader's request to leave is only advice. */
    if (dn_unlikely(slot >= atomic_load_explicit(&endpoint->queue->fast_path_end, memory_order_relaxed)))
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
    if (draft.size > DN_INLINE_PAYLOAD)
        draft.packet->position = draft.position;
    draft.packet->kind = kind;
    draft.packet->size = draft.size;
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
    uint64_t slots_read;
    /* Where in the ring of bytes the next payload will lie, if it is like the last. Empty unless that is
     * short. */
    uint32_t likely_start, likely_size;
    uint32_t slots_read_at_review;
    uint32_t idleness;
    int writers_place, number; /* of a fastbox */
} dn_reader;

/* The queues that this process reads on one VCI. Those from `readers` to `end` are polled in every look, the
 * shared queue first. Those from there to `idle_end` are idle fastboxes. */
typedef struct {
    dn_reader *latest, *readers, *end, *idle_end;
    unsigned looks_until_review;
} dn_receive_queues;

/* Does nothing for a VCI that this job does not use. */
void dn_receive_queues_open(dn_receive_queues *receive_queues, unsigned vci);

void dn_receive_queues_review(dn_receive_queues *receive_queues);

/* Call at the start of each look. It may move the readers. */
DN_INLINE void dn_receive_queues_count_look(dn_receive_queues *receive_queues)
{
    if (dn_unlikely(--receive_queues->looks_until_review == 0))
        dn_receive_queues_review(receive_queues);
}

/* A writer may have begun a packet just before its fastbox was found idle. This has the next look find those
 * too, so call it before the last look before a sleep. It may move the readers. */
void dn_receive_queues_sweep(dn_receive_queues *receive_queues);

/* A look also fetches the likely payload, which then crosses between the cores together with its slot. That
 * takes a fifth off the latency from 33 to 512 bytes, and a third between chiplets. */
DN_INLINE bool dn_reader_has_packet(const dn_reader *reader)
{
    for (uint32_t line = 0; line < reader->likely_size; line += DN_CACHE_LINE)
        __builtin_prefetch(reader->queue->bytes + reader->likely_start + line);
    /* Acquire: pairs with dn_slot_publish. */
    if (atomic_load_explicit(&reader->next->sequence, memory_order_acquire) != reader->slots_read + 1)
        return false;
    dn_tsan_acquire();
    return true;
}

/* One look. NULL when the queues are empty. The readers take turns, so that no sender is passed over for
 * long. */
DN_INLINE dn_reader *dn_receive_queues_next_with_packet(dn_receive_queues *receive_queues)
{
    dn_receive_queues_count_look(receive_queues);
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
                                             : reader->queue->bytes + packet->position % DN_RING_SPAN;
}

/* Waits until a packet that was published early has at least `size` bytes, and gives how many it has. The
 * wait is short and needs nothing of this process: the writer has its room, and does nothing else. */
size_t dn_packet_await(const dn_packet *packet, size_t size);

void dn_queue_wake_writers(dn_queue *queue);

DN_INLINE void dn_reader_consume(dn_reader *reader)
{
    const dn_packet *packet = reader->next;
    dn_queue *queue = reader->queue;
    /* Release, twice: a writer that sees the room also sees that it has been read. */
    if (packet->size > DN_INLINE_PAYLOAD) {
        uint32_t end = packet->position + dn_round_up(packet->size, DN_CACHE_LINE);
        reader->likely_start = end % DN_RING_SPAN;
        reader->likely_size = packet->size <= DN_LONGEST_FORESEEN ? packet->size : 0;
        atomic_store_explicit(&queue->bytes_freed, end, memory_order_release);
    } else {
        reader->likely_size = 0;
    }
    uint64_t slots_read = ++reader->slots_read;
    reader->next = &queue->slots[slots_read % DN_QUEUE_SLOTS];
    atomic_store_explicit(&queue->slots_freed, slots_read, memory_order_release);
    dn_doorbell_fence();
    if (dn_unlikely(atomic_load_explicit(&queue->wanted, memory_order_relaxed)))
        dn_queue_wake_writers(queue);
}

/* Whether every packet published so far has been consumed. In the shared queue, one may lie behind a slot
 * that another writer has reserved and not yet filled. It may move the readers. */
bool dn_receive_queues_is_exhausted(dn_receive_queues *receive_queues);

/* Acts on a packet of kind DN_PACKET_SWITCH, which the caller then consumes. The readers up to `end` stay
 * where they are. */
void dn_receive_queues_switch(dn_receive_queues *receive_queues, const dn_packet *packet);
