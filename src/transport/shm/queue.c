/* transport/shm/queue.c: finding room in a queue, and moving from an inbox to a private queue. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "transport/job.h"

/* A peer that has been sent this many packets is likely to be sent many more. */
enum { PACKETS_BEFORE_PRIVATE_QUEUE = 64 };

/* Crowded ranks share their caches and may be many. So they use only the start of each ring, and go back to
 * its very start when they find it empty. That spares them most page faults. */
enum { CROWDED_LAP = 4 * DN_LARGEST_PAYLOAD, EMPTY_LAP = 8 << 10 };

dn_outlet *dn_outlet_open(dn_peer *peer, unsigned channel)
{
    dn_outlet *outlet = dn_allocate_apart(sizeof *outlet);
    *outlet = (dn_outlet){.queue = dn_peer_is_near(peer) ? &dn_peer_area(peer)->inboxes[channel] : NULL,
                          .nameplate = peer->nameplate,
                          .channel = (unsigned char)channel,
                          .peer = peer};
    return peer->outlets[channel] = outlet;
}

static void add_reader(dn_inlet *inlet, dn_queue *queue)
{
    *inlet->end++ = (dn_reader){.queue = queue, .next = queue->slots};
}

void dn_inlet_open(dn_inlet *inlet, unsigned channel)
{
    inlet->latest = inlet->end = inlet->readers;
    add_reader(inlet, &dn_peer_area(dn_this_peer)->inboxes[channel]);
}

void dn_inlet_switch(dn_inlet *inlet, const dn_packet *packet)
{
    add_reader(inlet, &dn_peer_area(dn_this_peer)->private_queues[packet->envelope.tag]);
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

bool dn_inlet_is_exhausted(dn_inlet *inlet)
{
    const dn_reader *inbox = inlet->readers;
    return (uint32_t)(atomic_load(&inbox->queue->taken) >> 32) == inbox->slots_read &&
           !dn_inlet_next_with_packet(inlet);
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
    bool rewinds = dn_crowded && end_in_ring > EMPTY_LAP &&
                   atomic_load_explicit(&queue->freed, memory_order_acquire) == taken;
    if (rewinds || end_in_ring > (dn_crowded ? CROWDED_LAP : DN_QUEUE_BYTES))
        bytes = dn_round_up(bytes, DN_QUEUE_BYTES);
    return (claim){(uint32_t)(taken >> 32), bytes, bytes + length, rewinds};
}

static bool is_known_free(const dn_outlet *outlet, claim room)
{
    return room.slot - outlet->slots_freed < DN_QUEUE_SLOTS &&
           room.end - outlet->bytes_freed <= DN_QUEUE_BYTES;
}

static bool is_free_now(dn_outlet *outlet, claim room)
{
    /* Acquire: pairs with dn_reader_consume. */
    uint64_t freed = atomic_load_explicit(&outlet->queue->freed, memory_order_acquire);
    outlet->slots_freed = (uint32_t)(freed >> 32);
    outlet->bytes_freed = (uint32_t)freed;
    return room.rewinds || is_known_free(outlet, room);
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

/* One call is far cheaper than a fault for each page. Crowded ranks may be many, and short of memory. */
static DN_COLD void populate(void *start, size_t size)
{
    enum { POPULATE_WRITE = 23 }; /* which Linux before 5.14 refuses, and older headers lack */
    size_t into_page = (uintptr_t)start % (size_t)getpagesize();
    if (!dn_crowded)
        madvise((char *)start - into_page, into_page + size, POPULATE_WRITE);
}

static dn_draft reserve_privately(dn_outlet *outlet, size_t size)
{
    claim room = claim_after(outlet->queue, counts_of(outlet->slots_taken, outlet->bytes_taken), size);
    if (!is_known_free(outlet, room) && !is_free_now(outlet, room))
        return refuse(outlet->queue);
    if (dn_unlikely(outlet->bytes_taken == 0 && room.end > 0))
        populate(outlet->queue->bytes, DN_QUEUE_BYTES);
    outlet->slots_taken = room.slot + 1;
    outlet->bytes_taken = room.end;
    outlet->haste_ends = dn_checking ? outlet->slots_taken : outlet->slots_freed + DN_QUEUE_SLOTS;
    return draft_in(outlet->queue, room, size);
}

/* Others write here too, so the counts may have wrapped round since this process last read them. */
static dn_draft reserve_in_inbox(dn_outlet *outlet, size_t size)
{
    dn_queue *inbox = outlet->queue;
    uint64_t taken = atomic_load(&inbox->taken);
    for (;;) {
        claim room = claim_after(inbox, taken, size);
        if (is_free_now(outlet, room)) {
            if (atomic_compare_exchange_weak(&inbox->taken, &taken, counts_of(room.slot + 1, room.end)))
                return draft_in(inbox, room, size);
        } else {
            uint64_t stale = taken;
            taken = atomic_load(&inbox->taken);
            if (taken == stale)
                return refuse(inbox);
        }
    }
}

/* The reader starts on the private queue only when it has read the switch, which keeps packets in order. */
static void try_to_switch(dn_outlet *outlet)
{
    dn_area *area = dn_peer_area(outlet->peer);
    if (!outlet->ticket)
        outlet->ticket = atomic_fetch_add(&area->inboxes[DN_MAIN_CHANNEL].tickets, 1) + 1;
    if (outlet->ticket > DN_PRIVATE_QUEUES)
        return;
    dn_draft draft = reserve_in_inbox(outlet, 0);
    if (!draft.packet)
        return;
    int index = (int)outlet->ticket - 1;
    dn_slot_publish(outlet, draft, DN_PACKET_SWITCH, (dn_envelope){.tag = index});
    outlet->queue = &area->private_queues[index];
    populate(outlet->queue->slots, sizeof outlet->queue->slots);
    outlet->slots_freed = outlet->bytes_freed = 0;
    outlet->has_private_queue = true;
}

dn_draft dn_slot_reserve(dn_outlet *outlet, size_t size)
{
    /* Processes of other jobs come and go, and would not give a private queue back. */
    if (!outlet->has_private_queue && ++outlet->inbox_packets > PACKETS_BEFORE_PRIVATE_QUEUE &&
        outlet->peer->job == dn_this_peer->job)
        try_to_switch(outlet);
    return outlet->has_private_queue ? reserve_privately(outlet, size) : reserve_in_inbox(outlet, size);
}
