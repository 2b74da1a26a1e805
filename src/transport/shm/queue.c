/* transport/shm/queue.c: finding room in a queue, and moving from a shared queue to a fastbox. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "transport/job.h"

/* A peer that has been sent this many packets is likely to be sent many more. */
enum { PACKETS_BEFORE_FASTBOX = 64 };

/* Oversubscribed ranks share their caches and may be many. So they use only the start of each ring, and go
 * back to its very start when they find it empty. That spares them most page faults. */
enum { OVERSUBSCRIBED_LAP = 4 * DN_LARGEST_PAYLOAD, EMPTY_LAP = 8 << 10 };

static void add_reader(dn_receive_queues *receive_queues, dn_queue *queue)
{
    *receive_queues->end++ = (dn_reader){.queue = queue, .next = queue->slots};
}

void dn_receive_queues_open(dn_receive_queues *receive_queues, unsigned vci)
{
    receive_queues->latest = receive_queues->end = receive_queues->readers;
    add_reader(receive_queues, &dn_peer_area(dn_this_peer)->shared_queues[vci]);
}

void dn_receive_queues_switch(dn_receive_queues *receive_queues, const dn_packet *packet)
{
    add_reader(receive_queues, &dn_peer_area(dn_this_peer)->fastboxes[packet->envelope.tag]);
}

size_t dn_packet_await(const dn_packet *packet, size_t size)
{
    for (unsigned tries = 0;; dn_back_off(&tries)) {
        /* Acquire: pairs with dn_packet_extend. */
        size_t written = atomic_load_explicit(&packet->written, memory_order_acquire);
        if (written >= size)
            return written;
    }
}

bool dn_receive_queues_is_exhausted(dn_receive_queues *receive_queues)
{
    const dn_reader *shared_queue = receive_queues->readers;
    return (uint32_t)(atomic_load(&shared_queue->queue->taken) >> 32) == shared_queue->slots_read &&
           !dn_receive_queues_next_with_packet(receive_queues);
}

void dn_queue_wake_writers(dn_queue *queue)
{
    dn_jobs_wake(atomic_exchange(&queue->wanted, 0));
}

/* The room that one packet takes. */
typedef struct {
    uint32_t slot, position, end;
    bool rewinds; /* to the start of a ring that is empty */
} claim;

static uint64_t counts_of(uint32_t slots, uint32_t bytes)
{
    return (uint64_t)slots << 32 | bytes;
}

/* A payload is never split: one that would cross the lap's end starts the next. */
static claim claim_after(const dn_queue *queue, uint64_t taken, size_t size)
{
    uint32_t length = size <= DN_INLINE_PAYLOAD ? 0 : dn_round_up((uint32_t)size, DN_CACHE_LINE);
    uint32_t bytes = (uint32_t)taken, end_in_ring = length ? bytes % DN_QUEUE_BYTES + length : 0;
    /* Acquire: pairs with dn_reader_consume. */
    bool rewinds = dn_oversubscribed && end_in_ring > EMPTY_LAP &&
                   atomic_load_explicit(&queue->freed, memory_order_acquire) == taken;
    if (rewinds || end_in_ring > (dn_oversubscribed ? OVERSUBSCRIBED_LAP : DN_QUEUE_BYTES))
        bytes = dn_round_up(bytes, DN_QUEUE_BYTES);
    return (claim){(uint32_t)(taken >> 32), bytes, bytes + length, rewinds};
}

static bool is_known_free(const dn_endpoint *endpoint, claim room)
{
    return room.slot - endpoint->slots_freed < DN_QUEUE_SLOTS &&
           room.end - endpoint->bytes_freed <= DN_QUEUE_BYTES;
}

static bool is_free_now(dn_endpoint *endpoint, claim room)
{
    /* Acquire: pairs with dn_reader_consume. */
    uint64_t freed = atomic_load_explicit(&endpoint->queue->freed, memory_order_acquire);
    endpoint->slots_freed = (uint32_t)(freed >> 32);
    endpoint->bytes_freed = (uint32_t)freed;
    return room.rewinds || is_known_free(endpoint, room);
}

/* The reader may have made room since the caller looked, and found the bit clear. So whoever sets the bit
 * rings as the reader would have, and no writer sleeps on a look that came before it. */
static dn_draft refuse(dn_queue *queue)
{
    uint64_t bit = UINT64_C(1) << dn_peer_place(dn_this_peer) % 64;
    if (!(atomic_load_explicit(&queue->wanted, memory_order_relaxed) & bit)) {
        atomic_fetch_or(&queue->wanted, bit);
        dn_jobs_wake(bit);
    }
    return (dn_draft){0};
}

static dn_draft draft_in(dn_queue *queue, claim room, size_t size)
{
    /* What was skipped is free. The reader writes nothing here until this packet is published. */
    if (room.rewinds)
        atomic_store_explicit(&queue->freed, counts_of(room.slot, room.position), memory_order_release);
    dn_packet *packet = &queue->slots[room.slot % DN_QUEUE_SLOTS];
    char *payload =
        size <= DN_INLINE_PAYLOAD ? packet->short_payload : queue->bytes + room.position % DN_QUEUE_BYTES;
    return (dn_draft){packet, payload, room.slot + 1, (uint32_t)size, room.position};
}

/* One call is far cheaper than a fault for each page. Oversubscribed ranks may be many, and short of memory.
 */
static DN_COLD void populate(void *start, size_t size)
{
    enum { POPULATE_WRITE = 23 }; /* which Linux before 5.14 refuses, and older headers lack */
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    if (!dn_oversubscribed)
        madvise((char *)start - into_page, into_page + size, POPULATE_WRITE);
}

static dn_draft reserve_in_fastbox(dn_endpoint *endpoint, size_t size)
{
    claim room = claim_after(endpoint->queue, counts_of(endpoint->slots_taken, endpoint->bytes_taken), size);
    if (!is_known_free(endpoint, room) && !is_free_now(endpoint, room))
        return refuse(endpoint->queue);
    if (dn_unlikely(endpoint->bytes_taken == 0 && room.end > 0))
        populate(endpoint->queue->bytes, DN_QUEUE_BYTES);
    endpoint->slots_taken = room.slot + 1;
    endpoint->bytes_taken = room.end;
    endpoint->fast_path_ends = endpoint->slots_freed + DN_QUEUE_SLOTS;
    return draft_in(endpoint->queue, room, size);
}

/* Others write here too, so the counts may have wrapped round since this process last read them. */
static dn_draft reserve_in_shared_queue(dn_endpoint *endpoint, size_t size)
{
    dn_queue *shared_queue = endpoint->queue;
    uint64_t taken = atomic_load(&shared_queue->taken);
    for (;;) {
        claim room = claim_after(shared_queue, taken, size);
        if (is_free_now(endpoint, room)) {
            if (atomic_compare_exchange_weak(&shared_queue->taken, &taken,
                                             counts_of(room.slot + 1, room.end)))
                return draft_in(shared_queue, room, size);
        } else {
            uint64_t stale = taken;
            taken = atomic_load(&shared_queue->taken);
            if (taken == stale)
                return refuse(shared_queue);
        }
    }
}

/* The reader starts on the fastbox only when it has read the switch, which keeps packets in order. */
static void try_to_switch(dn_endpoint *endpoint)
{
    dn_area *area = dn_peer_area(endpoint->peer);
    if (!endpoint->fastbox_number)
        endpoint->fastbox_number =
            atomic_fetch_add(&area->shared_queues[DN_MAIN_VCI].fastbox_requests, 1) + 1;
    if (endpoint->fastbox_number > DN_FASTBOXES)
        return;
    dn_draft draft = reserve_in_shared_queue(endpoint, 0);
    if (!draft.packet)
        return;
    int index = (int)endpoint->fastbox_number - 1;
    dn_slot_publish(endpoint, draft, DN_PACKET_SWITCH, (dn_envelope){.tag = index});
    endpoint->queue = &area->fastboxes[index];
    populate(endpoint->queue->slots, sizeof endpoint->queue->slots);
    endpoint->slots_freed = endpoint->bytes_freed = 0;
    endpoint->has_fastbox = true;
}

dn_draft dn_slot_reserve(dn_endpoint *endpoint, size_t size)
{
    /* Processes of other jobs come and go, and would not give a fastbox back. */
    if (!endpoint->has_fastbox && ++endpoint->shared_queue_packets > PACKETS_BEFORE_FASTBOX &&
        endpoint->peer->job == dn_this_peer->job)
        try_to_switch(endpoint);
    return endpoint->has_fastbox ? reserve_in_fastbox(endpoint, size)
                                 : reserve_in_shared_queue(endpoint, size);
}
