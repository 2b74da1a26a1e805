/* transport/shm/queue.c: finding room in a queue. */
#include "transport/job.h"
#include "transport/shm/fastbox.h"

/* Oversubscribed ranks may be many. A writer that is this far into a ring and finds it empty goes back to its
 * start, which spares them most page faults. */
enum { REWIND_FROM = 8 << 10 };

/* The room that one packet takes. */
typedef struct {
    uint64_t slot;
    uint32_t position, end;
    bool rewinds; /* to the start of a ring that is empty */
} queue_claim;

static uint64_t read_slots_freed(const dn_queue *queue)
{
    /* Acquire: pairs with dn_reader_consume. */
    return atomic_load_explicit(&queue->slots_freed, memory_order_acquire);
}

/* A payload is never split: one that would cross the ring's end starts the next lap. */
static queue_claim claim_at(const dn_queue *queue, uint32_t ring_size, uint64_t slot, uint32_t position,
                            size_t size)
{
    uint32_t length = size <= DN_INLINE_PAYLOAD ? 0 : dn_round_up((uint32_t)size, DN_CACHE_LINE);
    uint32_t end_in_ring = length ? position % DN_RING_SPAN + length : 0;
    bool rewinds = dn_oversubscribed && end_in_ring > REWIND_FROM && read_slots_freed(queue) == slot;
    if (rewinds || end_in_ring > ring_size)
        position = dn_round_up(position, DN_RING_SPAN);
    return (queue_claim){slot, position, position + length, rewinds};
}

static void read_freed(dn_endpoint *endpoint)
{
    endpoint->slots_freed = read_slots_freed(endpoint->queue);
    /* Acquire: pairs with dn_reader_consume. */
    endpoint->bytes_freed = atomic_load_explicit(&endpoint->queue->bytes_freed, memory_order_acquire);
}

static bool is_known_free(const dn_endpoint *endpoint, queue_claim room)
{
    return room.rewinds || (room.slot - endpoint->slots_freed < DN_QUEUE_SLOTS &&
                            room.end - endpoint->bytes_freed <= DN_RING_SPAN);
}

/* Asks the reader to wake this process when it makes room. The reader may have done so since the caller
 * looked, and found the bit clear. So whoever sets the bit rings as the reader would have, and each writer
 * with that bit looks again before it sleeps. */
static dn_draft refuse(dn_queue *queue)
{
    uint64_t bit = UINT64_C(1) << dn_peer_place(dn_this_peer) % 64;
    if (!(atomic_load_explicit(&queue->wanted, memory_order_relaxed) & bit)) {
        atomic_fetch_or(&queue->wanted, bit);
        dn_jobs_wake(bit);
    }
    return (dn_draft){0};
}

static dn_draft draft_in(dn_queue *queue, queue_claim room, size_t size)
{
    /* What was skipped is free. The reader writes nothing here until this packet is published. */
    if (room.rewinds)
        atomic_store_explicit(&queue->bytes_freed, room.position, memory_order_release);
    dn_packet *packet = &queue->slots[room.slot % DN_QUEUE_SLOTS];
    char *payload =
        size <= DN_INLINE_PAYLOAD ? packet->short_payload : queue->bytes + room.position % DN_RING_SPAN;
    return (dn_draft){packet, payload, room.slot + 1, (uint32_t)size, room.position};
}

static dn_draft reserve_in_fastbox(dn_endpoint *endpoint, size_t size)
{
    dn_queue *queue = endpoint->queue;
    uint32_t ring_size = dn_this_job->layout->ring_size;
    queue_claim room = claim_at(queue, ring_size, endpoint->slots_taken, endpoint->bytes_taken, size);
    if (room.rewinds || !is_known_free(endpoint, room)) {
        read_freed(endpoint);
        if (!is_known_free(endpoint, room))
            return refuse(queue);
    }
    if (dn_unlikely(endpoint->bytes_taken == 0 && room.end > 0))
        dn_populate(queue->bytes, ring_size);
    endpoint->slots_taken = room.slot + 1;
    endpoint->bytes_taken = room.end;
    atomic_store_explicit(&queue->fast_path_end, endpoint->slots_freed + DN_QUEUE_SLOTS,
                          memory_order_relaxed);
    return draft_in(queue, room, size);
}

/* Others write here too, so what this process last read of the queue says nothing. */
static dn_draft reserve_in_shared_queue(dn_endpoint *endpoint, size_t size)
{
    dn_queue *queue = endpoint->queue;
    uint32_t ring_size = dn_shared_queue_ring_size(endpoint->peer->job);
    uint64_t taken = atomic_load(&queue->taken);
    for (;;) {
        read_freed(endpoint);
        uint64_t slot = endpoint->slots_freed + (uint32_t)((taken >> 32) - endpoint->slots_freed);
        queue_claim room = claim_at(queue, ring_size, slot, (uint32_t)taken, size);
        if (is_known_free(endpoint, room)) {
            if (atomic_compare_exchange_weak(&queue->taken, &taken, (slot + 1) << 32 | room.end))
                return draft_in(queue, room, size);
        } else {
            uint64_t stale = taken;
            taken = atomic_load(&queue->taken);
            if (taken == stale)
                return refuse(queue);
        }
    }
}

/* The reader starts on the fastbox only when it has read the switch, which keeps packets in order. */
static DN_COLD bool try_to_switch(dn_endpoint *endpoint, dn_fastbox *fastbox)
{
    dn_draft draft = reserve_in_shared_queue(endpoint, 0);
    if (!draft.packet)
        return false;
    dn_envelope directions = {dn_fastbox_next_start(fastbox), dn_peer_place(dn_this_peer), fastbox->number};
    dn_fastbox_enter(endpoint, fastbox);
    dn_slot_publish(endpoint, draft, DN_PACKET_SWITCH, directions);
    return true;
}

static bool stays_in_fastbox(dn_endpoint *endpoint)
{
    bool is_asked_to_leave = atomic_load_explicit(&endpoint->queue->fast_path_end, memory_order_relaxed) == 0;
    return dn_likely(!is_asked_to_leave) || !dn_fastbox_try_to_leave(endpoint);
}

static bool moves_to_fastbox(dn_endpoint *endpoint)
{
    dn_fastbox *fastbox = dn_fastbox_find_for(endpoint);
    return fastbox && try_to_switch(endpoint, fastbox);
}

dn_draft dn_slot_reserve(dn_endpoint *endpoint, size_t size)
{
    if (endpoint->queue == endpoint->shared_queue ? moves_to_fastbox(endpoint) : stays_in_fastbox(endpoint))
        return reserve_in_fastbox(endpoint, size);
    return reserve_in_shared_queue(endpoint, size);
}
