#include "coll/shm/slots.h"

#include <pthread.h>

#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"

enum { RINGS = 4, RING_SLOTS = 4, SLOTS = RINGS * RING_SLOTS };

typedef struct {
    char buffers[SLOTS][DN_PIECE_LIMIT];
    char travelling_buffer[DN_PIECE_LIMIT];
    /* By slot and then poster: the last round that this rank has read there. Writing them costs a reader
     * no cache miss, since a poster looks only when it has no other evidence. */
    _Atomic uint64_t acks[SLOTS * DN_SEGMENT_RANKS];

    /* These are used on the node's first segment only. With all the flags of a round side by side, a rank
     * that has just been switched in reads one page, and not one for each peer. */
    _Alignas(DN_APART) _Atomic int64_t fallbacks;
    _Alignas(DN_APART) dn_flag flags[SLOTS * DN_SEGMENT_RANKS];
} segment;

_Static_assert(sizeof(segment) <= DN_SEGMENT_SIZE, "the layout fits a board");

typedef struct {
    dn_lock lock;
    dn_team *readers;
    uint64_t origin, round;
} slot;

static slot slots[SLOTS];
static segment *first_segment, *own_segment;
static int own_index;

/* Between two ranks, writing to lines that one has just read is far cheaper than to lines that the other
 * has: on Zen 3 an exchange of 16 KiB takes 1.1 microseconds instead of 1.8. So each rank starts with a
 * buffer that it gives away with a post, and the reader keeps it for a post of its own. */
static struct {
    dn_lock lock;
    int count;
    int16_t places[DN_SEGMENT_RANKS];
} travellers;

static segment *segment_of(int index)
{
    return dn_peer_segment(dn_local_peer(index));
}

static void find_segments(void)
{
    own_index = dn_peer_place(dn_this_peer);
    first_segment = segment_of(0);
    own_segment = segment_of(own_index);
    travellers.places[travellers.count++] = (int16_t)own_index;
}

dn_team *dn_team_new(dn_peer *const *peers, int size, int own_rank)
{
    if (size == 1 || !dn_has_segments || dn_local_count > DN_SEGMENT_RANKS)
        return NULL;
    for (int rank = 0; rank < size; rank++)
        if (peers[rank]->job != dn_this_peer->job || !dn_peer_is_local(peers[rank]))
            return NULL;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_segments);

    dn_team *team = dn_allocate(sizeof *team + (size_t)size * sizeof *team->members);
    dn_object_init(&team->object);
    team->rank = own_rank;
    team->size = size;
    for (int rank = 0; rank < size; rank++) {
        dn_peer *peer = peers[rank];
        team->members[rank] = (dn_member){peer, dn_peer_segment(peer), dn_peer_place(peer)};
    }
    return team;
}

void dn_team_release(dn_team *team)
{
    if (team && dn_object_release(&team->object))
        free(team);
}

void dn_stream_init(dn_stream *stream, dn_team *team, uint64_t origin)
{
    *stream = (dn_stream){.team = team, .origin = origin, .round = origin, .settled = origin};
    stream->first_slot = (int)(origin / RING_SLOTS % RINGS * RING_SLOTS);
}

static int slot_number(const dn_stream *stream, uint64_t round)
{
    return stream->first_slot + (int)(round % RING_SLOTS);
}

static DN_NOINLINE bool has_all_acks(int number)
{
    const dn_team *team = slots[number].readers;
    for (int rank = 0; team && rank < team->size; rank++) {
        const segment *reader = team->members[rank].segment;
        /* Acquire: the reader has finished with the bytes that are about to be overwritten. */
        if (rank != team->rank && atomic_load_explicit(&reader->acks[number * dn_local_count + own_index],
                                                       memory_order_acquire) != slots[number].round)
            return false;
    }
    dn_tsan_acquire();
    return true;
}

static DN_NOINLINE void hand_over(slot *free_slot, const dn_stream *stream)
{
    dn_object_retain(&stream->team->object);
    dn_team_release(free_slot->readers);
    free_slot->readers = stream->team;
    free_slot->origin = stream->origin;
}

dn_slot_verdict dn_slot_claim(const dn_stream *stream, uint64_t round)
{
    int number = slot_number(stream, round);
    slot *wanted = &slots[number];
    dn_lock_acquire(&wanted->lock);
    bool ours = wanted->origin == stream->origin;
    bool is_free = (ours && (int64_t)(stream->settled - wanted->round) > 0) || has_all_acks(number);
    if (is_free) {
        if (!ours)
            hand_over(wanted, stream);
        wanted->round = round;
    }
    dn_lock_release(&wanted->lock);
    /* Another thread's last post here is ordered before this one through its readers. ThreadSanitizer sees
     * only one process, so it needs this acquire too. */
    if (dn_is_threaded() && is_free)
        (void)atomic_load_explicit(&dn_slot_flag(stream, round, stream->team->rank)->round,
                                   memory_order_acquire);
    return is_free ? DN_SLOT_CLAIMED : ours ? DN_SLOT_BEHIND : DN_SLOT_TAKEN;
}

dn_flag *dn_slot_flag(const dn_stream *stream, uint64_t round, int rank)
{
    return &first_segment
                ->flags[slot_number(stream, round) * dn_local_count + stream->team->members[rank].index];
}

void dn_slot_acknowledge(const dn_stream *stream, int rank)
{
    const dn_member *poster = &stream->team->members[rank];
    dn_tsan_release();
    /* Release: pairs with has_all_acks. */
    atomic_store_explicit(
        &own_segment->acks[slot_number(stream, stream->round) * dn_local_count + poster->index],
        stream->round, memory_order_release);
    dn_peer_wake(poster->peer);
}

void dn_stream_publish(dn_stream *stream, dn_flag *flag, dn_heading heading)
{
    flag->heading = heading;
    dn_tsan_release();
    /* Release: a reader that sees the round also sees the bytes. */
    atomic_store_explicit(&flag->round, stream->round, memory_order_release);
    stream->posted = true;
    const dn_team *team = stream->team;
    for (int rank = 0; rank < team->size; rank++)
        if (rank != team->rank)
            dn_peer_wake(team->members[rank].peer);
}

int dn_place_choose(const dn_stream *stream)
{
    if (stream->team->size > 2)
        return DN_IN_SLOT;
    dn_lock_acquire(&travellers.lock);
    int place = travellers.count > 0 ? travellers.places[--travellers.count] : DN_IN_SLOT;
    dn_lock_release(&travellers.lock);
    return place;
}

char *dn_place_address(const dn_stream *stream, uint64_t round, int rank, int place)
{
    dn_tsan_acquire();
    segment *poster = stream->team->members[rank].segment;
    return place == DN_IN_SLOT ? poster->buffers[slot_number(stream, round)]
                               : segment_of(place)->travelling_buffer;
}

void dn_place_keep(int place)
{
    dn_lock_acquire(&travellers.lock);
    travellers.places[travellers.count++] = (int16_t)place;
    dn_lock_release(&travellers.lock);
}

void dn_fallbacks_count(int change)
{
    atomic_fetch_add(&first_segment->fallbacks, change);
}

bool dn_fallbacks_exist(void)
{
    /* Relaxed: a reader that misses the count looks again, at the latest when the message wakes it. */
    return atomic_load_explicit(&first_segment->fallbacks, memory_order_relaxed) != 0;
}
