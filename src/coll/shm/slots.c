#include "coll/shm/slots.h"

#include <pthread.h>

#include "base/lock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "coll/shm/watch.h"

enum {
    RINGS = 4,
    /* A small scan of 8 ranks on 2 cores takes 0.8 microseconds, and 4 with rings of 4 slots. */
    LONGEST_RING = 64,
    SLOTS = RINGS * LONGEST_RING,
    MOST_PLACES = 1024, /* a job with more ranks on a node uses no segments there */
    FLAGS =
        RINGS * DN_RING_BUFFERS * MOST_PLACES, /* so rings are shorter on a node with more than 64 ranks */
};

typedef struct {
    char buffers[RINGS][DN_RING_BUFFERS][DN_POST_LIMIT];
    char travelling_buffer[DN_POST_LIMIT];
    char pages[SLOTS][DN_PAGE_ROOM + DN_APART]; /* with room for a skew */
    /* By slot and then by the poster's place: the last round that this rank has read there. Writing them
     * costs a reader no cache miss, since a poster looks only when it has no other evidence. */
    _Atomic uint64_t acks[FLAGS];

    /* For the teams that this rank leads. With the flags of a round side by side, a rank that has just been
     * switched in reads one page, and not one for each peer. */
    _Alignas(DN_APART) _Atomic int64_t fallbacks;
    _Alignas(DN_APART) _Atomic int16_t cores[MOST_PLACES];
    _Alignas(DN_APART) dn_flag flags[FLAGS];
} segment;

_Static_assert(sizeof(segment) <= DN_SEGMENT_SIZE, "the layout fits a segment");

/* The latest post in one of this rank's slots. */
typedef struct {
    dn_team *team;
    dn_member_set readers;
    uint64_t origin, round;
} slot;

/* The latest post in one of its buffers. It has been read if its slot has gone on to another round. */
typedef struct {
    const slot *slot;
    uint64_t round;
} buffer_use;

static slot slots[SLOTS];
static struct {
    _Alignas(DN_APART) dn_lock lock; /* also for its slots */
    buffer_use buffers[DN_RING_BUFFERS];
} rings[RINGS];
static segment *own_segment;
static int own_place;

/* Between two ranks, writing to lines that one has just read is far cheaper than to lines that the other
 * has: on Zen 3 an exchange of 16 KiB takes 1.1 microseconds instead of 1.8. So each rank starts with a
 * buffer that it gives away with a post, and the reader keeps it for a post of its own. */
static struct {
    dn_lock lock;
    int count;
    int16_t places[MOST_PLACES];
    char *_Atomic addresses[MOST_PLACES]; /* by place, from the first use */
} travellers;

static void find_own_segment(void)
{
    own_place = dn_peer_place(dn_this_peer);
    own_segment = dn_peer_segment(dn_this_peer);
    travellers.places[travellers.count++] = (int16_t)own_place;
}

static void find_flags(dn_team *team)
{
    /* Without segments, readers look at a flag that is never set, and always find that messages may come. */
    static dn_flag no_flag;
    static _Atomic int64_t always = INT64_MAX / 2;
    team->flags = &no_flag;
    team->fallbacks = &always;
    if (!team->has_segments)
        return;

    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_segment);
    segment *leaders = dn_peer_segment(team->members[0].peer);
    team->flags = leaders->flags;
    team->flags_in_slot = dn_local_count;
    team->fallbacks = &leaders->fallbacks;
    team->cores = leaders->cores;
    for (int i = 0; i < team->size; i++)
        team->members[i].place = dn_peer_place(team->members[i].peer);
}

dn_team *dn_team_new(const dn_group *group, const int *ranks, int size, int own_rank)
{
    dn_team *team = dn_allocate_zeroed(1, sizeof *team + (size_t)size * sizeof *team->members);
    dn_object_init(&team->object);
    team->rank = own_rank;
    team->size = size;
    team->others = UINT64_MAX >> (DN_TEAM_LIMIT - size) & ~dn_only_member(own_rank);
    team->has_segments = dn_has_segments && dn_local_count <= MOST_PLACES;
    team->ranks = dn_duplicate(ranks, (size_t)size * sizeof *ranks);
    for (int i = 0; i < size; i++)
        team->members[i].peer = dn_group_peer(group, ranks[i]);
    find_flags(team);
    return team;
}

void dn_team_release(dn_team *team)
{
    if (team && dn_object_release(&team->object)) {
        free(team->ranks);
        free(team);
    }
}

void dn_stream_init(dn_stream *stream, dn_team *team, uint64_t origin, uint64_t ring)
{
    *stream = (dn_stream){.team = team, .origin = origin, .round = origin, .settled = origin};
    int length = LONGEST_RING;
    while (RINGS * length * dn_local_count > FLAGS)
        length /= 2;
    stream->ring = (int)(ring % RINGS);
    stream->first_slot = stream->ring * length;
    stream->slot_mask = dn_max(length - 1, 0);
}

/* ---- claiming ---- */

static bool has_all_acks(const slot *used)
{
    ptrdiff_t index = (used - slots) * dn_local_count + own_place;
    /* A post that has no readers holds its slot until another thread has finished writing it. */
    if (!used->readers && used->team)
        return atomic_load_explicit(&used->team->flags[index].round, memory_order_acquire) == used->round;
    dn_members_each (member, used->readers) {
        const segment *reader = dn_peer_segment(used->team->members[member].peer);
        /* Acquire: the reader has finished with the bytes that are about to be overwritten. */
        if (atomic_load_explicit(&reader->acks[index], memory_order_acquire) != used->round)
            return false;
    }
    dn_tsan_acquire();
    return true;
}

/* Whether a post is known to have been read, without a look at its readers. */
DN_INLINE bool is_settled(const slot *used, const dn_stream *stream)
{
    return used->origin == stream->origin && (int64_t)(stream->settled - used->round) > 0 &&
           !(used->readers & ~stream->settled_by);
}

/* Each look costs a cache miss for each reader. So it first tries a post that is half a ring later, whose
 * acknowledgements also settle those in between. */
static DN_NOINLINE dn_slot_verdict look_at_readers(const slot *used, dn_stream *stream)
{
    if (!stream->team->has_segments)
        return DN_SLOT_TAKEN;
    bool ours = used->origin == stream->origin;
    const slot *later = &slots[(used - slots) ^ (stream->slot_mask + 1) / 2];
    if (ours && later->origin == stream->origin && (int64_t)(later->round - used->round) > 0 &&
        !(used->readers & ~later->readers) && has_all_acks(later)) {
        stream->settled = later->round + 1;
        stream->settled_by = later->readers;
        return DN_SLOT_CLAIMED;
    }
    return has_all_acks(used) ? DN_SLOT_CLAIMED : ours ? DN_SLOT_BEHIND : DN_SLOT_TAKEN;
}

/* A buffer never leaves its NUMA domain, unless the node has only the two ranks that use it. */
static bool suits_travellers(const dn_team *team)
{
    return team->size == 2 && (dn_local_count == 2 || dn_boot_locality(team->members[0].place).numa ==
                                                          dn_boot_locality(team->members[1].place).numa);
}

static bool take_traveller(int *place)
{
    dn_lock_acquire(&travellers.lock);
    bool has_one = travellers.count > 0;
    if (has_one)
        *place = travellers.places[--travellers.count];
    dn_lock_release(&travellers.lock);
    return has_one;
}

/* The few buffers stay in the caches and the TLB, so the many pages serve only a rank that runs ahead. */
static DN_NOINLINE dn_slot_verdict claim_place(dn_stream *stream, size_t bytes, int *place)
{
    if (suits_travellers(stream->team) && take_traveller(place))
        return DN_SLOT_CLAIMED;
    uint64_t round = stream->round;
    const slot *wanted = &slots[dn_slot_number(stream, round)];
    buffer_use *latest = &rings[stream->ring].buffers[round % DN_RING_BUFFERS];
    const slot *used = latest->slot;
    if (used && used != wanted && used->round == latest->round && !is_settled(used, stream)) {
        *place = DN_IN_PAGE;
        if (bytes <= DN_PAGE_ROOM)
            return DN_SLOT_CLAIMED;
        if (!has_all_acks(used))
            return used->origin == stream->origin ? DN_SLOT_BEHIND : DN_SLOT_TAKEN;
    }
    *latest = (buffer_use){wanted, round};
    *place = DN_IN_BUFFER;
    return DN_SLOT_CLAIMED;
}

static DN_NOINLINE void hand_over(slot *free_slot, const dn_stream *stream)
{
    dn_object_retain(&stream->team->object);
    dn_team_release(free_slot->team);
    free_slot->team = stream->team;
    free_slot->origin = stream->origin;
}

dn_slot_verdict dn_slot_claim(dn_stream *stream, dn_member_set readers, size_t bytes, int *place)
{
    uint64_t round = stream->round;
    slot *wanted = &slots[dn_slot_number(stream, round)];
    dn_lock *lock = &rings[stream->ring].lock;
    dn_lock_acquire(lock);
    dn_slot_verdict verdict =
        dn_likely(is_settled(wanted, stream)) ? DN_SLOT_CLAIMED : look_at_readers(wanted, stream);
    *place = DN_IN_FLAG;
    if (verdict == DN_SLOT_CLAIMED && bytes > DN_FLAG_ROOM)
        verdict = claim_place(stream, bytes, place);
    if (dn_likely(verdict == DN_SLOT_CLAIMED)) {
        if (wanted->origin != stream->origin)
            hand_over(wanted, stream);
        wanted->round = round;
        wanted->readers = readers;
    }
    dn_lock_release(lock);
    /* Another thread's last post here is ordered before this one through its readers. ThreadSanitizer sees
     * only one process, so it needs this acquire too. */
    if (dn_is_threaded() && verdict == DN_SLOT_CLAIMED)
        (void)atomic_load_explicit(&dn_slot_flag(stream, round, stream->team->rank)->round,
                                   memory_order_acquire);
    return verdict;
}

void dn_slot_excuse(const dn_stream *stream, int reader)
{
    slot *used = &slots[dn_slot_number(stream, stream->round)];
    dn_lock_acquire(&rings[stream->ring].lock);
    if (used->origin == stream->origin && used->round == stream->round)
        used->readers &= ~dn_only_member(reader);
    dn_lock_release(&rings[stream->ring].lock);
}

/* ---- posting and reading ---- */

static void acknowledge(const dn_stream *stream, dn_member_set posters)
{
    const dn_member *members = stream->team->members;
    uint64_t round = stream->round;
    _Atomic uint64_t *acks = &own_segment->acks[dn_slot_number(stream, round) * dn_local_count];
    dn_tsan_release();
    dn_members_each (poster, posters) {
        /* Release: pairs with has_all_acks. */
        atomic_store_explicit(&acks[members[poster].place], round, memory_order_release);
        dn_peer_wake(members[poster].peer);
    }
}

void dn_stream_release(dn_stream *stream, dn_member_set posters)
{
    if (posters) /* else there may be no segment */
        acknowledge(stream, posters);
    stream->round++;
    stream->posted = false;
}

void dn_stream_publish(dn_stream *stream, dn_flag *flag, dn_heading heading, dn_member_set readers)
{
    flag->heading = heading;
    dn_tsan_release();
    /* Release: a reader that sees the round also sees the bytes. */
    atomic_store_explicit(&flag->round, stream->round, memory_order_release);
    stream->posted = true;
    const dn_member *members = stream->team->members;
    dn_members_each (reader, readers)
        dn_peer_wake(members[reader].peer);
    if (dn_oversubscribed)
        dn_stream_note_core(stream);
}

static DN_COLD char *find_traveller(int place)
{
    segment *home = dn_peer_segment(dn_local_peer(place));
    travellers.addresses[place] = home->travelling_buffer;
    return home->travelling_buffer;
}

void dn_place_keep(int place)
{
    dn_lock_acquire(&travellers.lock);
    travellers.places[travellers.count++] = (int16_t)place;
    dn_lock_release(&travellers.lock);
}

char *dn_place_address(const dn_stream *stream, int member, int place)
{
    dn_tsan_acquire();
    if (place >= 0) {
        char *known = travellers.addresses[place];
        return dn_likely(known) ? known : find_traveller(place);
    }
    segment *poster = dn_peer_segment(stream->team->members[member].peer);
    return place == DN_IN_PAGE ? poster->pages[dn_slot_number(stream, stream->round)]
                               : poster->buffers[stream->ring][stream->round % DN_RING_BUFFERS];
}
