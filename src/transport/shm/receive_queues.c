/* transport/shm/receive_queues.c: which fastboxes a reader polls.
 *
 * A review now and then finds those that are idle, and asks their writers to leave them. At the next review
 * they drop out of the looks. A writer may have missed the request, so an idle fastbox is never forgotten:
 * each review polls it once, and so does a process that is about to sleep. */
#include "base/memory.h"
#include "transport/job.h"

enum {
    /* A review takes about 10 instructions for each fastbox, so these keep it to one or two for each look. */
    LOOKS_BETWEEN_REVIEWS = 128,
    MORE_LOOKS_PER_IDLE_FASTBOX = 4,

    /* Idleness counts the packets that have come through other queues. A mere wait adds little, since it ends
     * no sooner with fewer to poll: alone, it takes 16,000 looks, or half a millisecond, to reach the limit.
     */
    IDLENESS_LIMIT = 256,
    IDLENESS_OF_A_WAIT = 2,
};

void dn_receive_queues_open(dn_receive_queues *receive_queues, unsigned vci)
{
    if ((int)vci >= dn_this_job->layout->vcis)
        return;
    /* A writer has one fastbox at most for this reader. */
    size_t room = dn_round_up((size_t)(1 + dn_local_count) * sizeof(dn_reader), DN_APART);
    dn_reader *shared = dn_allocate_apart(room);
    shared->queue = dn_shared_queue_map(dn_this_peer, vci);
    shared->next = shared->queue->slots;
    *receive_queues = (dn_receive_queues){shared, shared, shared + 1, shared + 1, LOOKS_BETWEEN_REVIEWS};
}

static void swap(dn_reader *one, dn_reader *other)
{
    dn_reader kept = *one;
    *one = *other;
    *other = kept;
}

static void tell_count(const dn_receive_queues *receive_queues)
{
    /* Relaxed: it is only advice to writers. */
    atomic_store_explicit(&receive_queues->readers->queue->fastboxes_polled,
                          (uint32_t)(receive_queues->end - receive_queues->readers - 1),
                          memory_order_relaxed);
}

static void start_polling(dn_receive_queues *receive_queues, dn_reader *reader)
{
    reader->idleness = 0;
    if (reader >= receive_queues->end)
        swap(reader, receive_queues->end++);
    tell_count(receive_queues);
}

static void stop_polling(dn_receive_queues *receive_queues, dn_reader *reader)
{
    swap(reader, --receive_queues->end);
    receive_queues->latest = receive_queues->readers;
    tell_count(receive_queues);
}

/* A fastbox that the writer had for this process before is empty, or the writer would not have left it. */
void dn_receive_queues_switch(dn_receive_queues *receive_queues, const dn_packet *packet)
{
    int place = packet->envelope.source, number = packet->envelope.tag;
    dn_reader *reader = receive_queues->readers + 1;
    while (reader < receive_queues->idle_end && reader->writers_place != place)
        reader++;
    bool is_new = reader == receive_queues->idle_end;
    receive_queues->idle_end += is_new;
    if (is_new || reader->number != number) {
        if (!is_new)
            dn_queue_unmap(reader->queue, dn_this_job->layout->ring_size);
        *reader =
            (dn_reader){.queue = dn_fastbox_map(place, number), .writers_place = place, .number = number};
    }
    reader->slots_read = packet->envelope.context;
    reader->slots_read_at_review = (uint32_t)reader->slots_read;
    reader->next = &reader->queue->slots[reader->slots_read % DN_QUEUE_SLOTS];
    start_polling(receive_queues, reader);
}

void dn_receive_queues_sweep(dn_receive_queues *receive_queues)
{
    for (dn_reader *reader = receive_queues->end; reader < receive_queues->idle_end; reader++)
        if (dn_reader_has_packet(reader))
            start_polling(receive_queues, reader);
}

static uint32_t packets_since_review(const dn_reader *reader)
{
    return (uint32_t)reader->slots_read - reader->slots_read_at_review;
}

/* Not if the writer has pointed it at another reader. Relaxed: a mistake only costs the writer some time. */
static void ask_writer_to_leave(const dn_reader *reader)
{
    if (atomic_load_explicit(&reader->queue->slots_freed, memory_order_relaxed) == reader->slots_read)
        atomic_store_explicit(&reader->queue->fast_path_end, 0, memory_order_relaxed);
}

static void age_fastboxes(dn_receive_queues *receive_queues)
{
    uint64_t elapsed = IDLENESS_OF_A_WAIT;
    for (const dn_reader *reader = receive_queues->readers; reader < receive_queues->end; reader++)
        elapsed += packets_since_review(reader);
    for (dn_reader *reader = receive_queues->end - 1; reader > receive_queues->readers; reader--) {
        if (packets_since_review(reader) > 0)
            continue;
        if (reader->idleness == IDLENESS_LIMIT) {
            stop_polling(receive_queues, reader);
        } else {
            reader->idleness = (uint32_t)dn_min(reader->idleness + elapsed, IDLENESS_LIMIT);
            if (reader->idleness == IDLENESS_LIMIT)
                ask_writer_to_leave(reader);
        }
    }
}

void dn_receive_queues_review(dn_receive_queues *receive_queues)
{
    /* A single fastbox costs little to poll, and is the likeliest to be used next. */
    if (receive_queues->end - receive_queues->readers > 2)
        age_fastboxes(receive_queues);
    for (dn_reader *reader = receive_queues->readers; reader < receive_queues->end; reader++) {
        if (packets_since_review(reader) > 0)
            reader->idleness = 0;
        reader->slots_read_at_review = (uint32_t)reader->slots_read;
    }
    dn_receive_queues_sweep(receive_queues);
    unsigned idle = (unsigned)(receive_queues->idle_end - receive_queues->end);
    receive_queues->looks_until_review = LOOKS_BETWEEN_REVIEWS + idle * MORE_LOOKS_PER_IDLE_FASTBOX;
}

bool dn_receive_queues_is_exhausted(dn_receive_queues *receive_queues)
{
    const dn_reader *shared = receive_queues->readers;
    dn_receive_queues_sweep(receive_queues);
    if (atomic_load(&shared->queue->taken) >> 32 != (uint32_t)shared->slots_read)
        return false;
    for (const dn_reader *reader = shared; reader < receive_queues->end; reader++)
        if (dn_reader_has_packet(reader))
            return false;
    return true;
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

void dn_queue_wake_writers(dn_queue *queue)
{
    dn_jobs_wake(atomic_exchange(&queue->wanted, 0));
}
