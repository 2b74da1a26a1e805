/* The layout of the segments, and who may write where.
 *
 * A team works in rounds. In a round a member may *post* some bytes, which others then read where they lie,
 * and acknowledge. A post goes into one of the poster's *slots*: a flag, with room for a few bytes, and a
 * page for more. A rank has a fixed set of slots, in rings, which all its teams and communicators share. The
 * rounds of a stream go round one ring, so a reader knows where to look without asking. A slot is free again
 * once every reader has acknowledged it.
 *
 * A ring is long, so that a rank that only posts can run far ahead of its readers. Its slots share a few
 * large *buffers*.
 *
 * A buffer lies in its poster's segment, an acknowledgement in its reader's, and a team's flags in its
 * leader's. The transport keeps each segment in its owner's NUMA domain. So a team within one domain uses no
 * memory of another, and a rank touches only the segments of its teams. */
#pragma once

#include "base/tsan.h"
#include "coll/fingerprint.h"
#include "memory/copy.h"

enum {
    DN_TEAM_LIMIT = 64, /* so that a set of members is one word */
    DN_POST_LIMIT = 256 * 1024,
    DN_FLAG_ROOM = DN_APART - 24,
    DN_PAGE_ROOM = 4096,
    DN_RING_BUFFERS = 4,
};

/* A bit for each member. */
typedef uint64_t dn_member_set;

/* A loop over the members of a set, of which it takes a copy. Do not `break` out of it. */
#define dn_members_each(member, set)                                         \
    for (dn_member_set dn_rest_ = (set); dn_rest_; dn_rest_ &= dn_rest_ - 1) \
        for (int member = __builtin_ctzll(dn_rest_), dn_once_ = 1; dn_once_; dn_once_ = 0)

static inline dn_member_set dn_only_member(int member)
{
    return UINT64_C(1) << member;
}

/* Where a post's bytes are, if not in the travelling buffer of the rank with that place on the node. */
enum { DN_IN_FLAG = -1, DN_IN_PAGE = -2, DN_IN_BUFFER = -3 };

/* They may start some way into the first cache line of their place: their *skew*. It is a multiple of this,
 * so that they stay aligned for any type. */
enum { DN_SKEW_UNIT = 16, DN_SKEWS = DN_CACHE_LINE / DN_SKEW_UNIT };

/* It has no bit fields, since writing those would first read the flag, and so fetch its cache line twice. */
typedef struct {
    uint64_t total_place_and_skew;
    dn_fingerprint fingerprint;
} dn_heading;

/* `total`, of up to 48 bits, is the size of the poster's whole block, of which the post may be a piece. */
static inline dn_heading dn_heading_of(size_t total, int place, size_t skew, dn_fingerprint fingerprint)
{
    size_t start = (size_t)(place - DN_IN_BUFFER) * DN_SKEWS + skew / DN_SKEW_UNIT;
    return (dn_heading){(uint64_t)total << 16 | start, fingerprint};
}

static inline size_t dn_heading_total(const dn_heading *heading)
{
    return heading->total_place_and_skew >> 16;
}

static inline int dn_heading_place(const dn_heading *heading)
{
    return (uint16_t)heading->total_place_and_skew / DN_SKEWS + DN_IN_BUFFER;
}

static inline size_t dn_heading_skew(const dn_heading *heading)
{
    return heading->total_place_and_skew % DN_SKEWS * DN_SKEW_UNIT;
}

typedef struct {
    _Atomic uint64_t round; /* written last */
    dn_heading heading;
    char bytes[DN_FLAG_ROOM];
} dn_flag;

typedef struct {
    dn_peer *peer;
    int place; /* on the node */
} dn_member;

/* A slot keeps its readers' team until it is used again, since a post may outlive its communicator. */
typedef struct {
    dn_object object;
    int rank, size;
    dn_member_set others;
    bool has_segments; /* if not, every post is a message (fallback.h) */
    int flags_in_slot;
    dn_flag *flags;             /* by slot, and then by place */
    _Atomic int64_t *fallbacks; /* not 0 while posts are on their way as messages */
    _Atomic int16_t *cores;     /* by place: where each last posted, if ranks share cores */
    int *ranks;                 /* the members' in their group */
    dn_member members[];
} dn_team;

/* A series of rounds of one team. Their numbers start from a hash, so each is a tag that no other series
 * uses.
 */
typedef struct {
    dn_team *team;
    uint64_t origin, round;
    uint64_t settled; /* the members of `settled_by` have acknowledged all the rounds before this */
    dn_member_set settled_by;
    bool posted; /* by this rank, in the current round */
    int ring, first_slot, slot_mask;
    /* Steps use the stream one at a time, in the order in which they were written. */
    uint64_t next_turn;
    _Atomic uint64_t turn;
    dn_gauge gauge;
} dn_stream;

/* The members must be ranks of this job on this node. */
dn_team *dn_team_new(const dn_group *group, const int *ranks, int size, int own_rank);
void dn_team_release(dn_team *team);

/* The team must outlast the stream. `ring` wraps round. */
void dn_stream_init(dn_stream *stream, dn_team *team, uint64_t origin, uint64_t ring);

typedef enum {
    DN_SLOT_CLAIMED,
    DN_SLOT_BEHIND, /* an earlier round of this stream is still being read */
    DN_SLOT_TAKEN,  /* by another stream */
} dn_slot_verdict;

/* For a post of the current round. It also finds a place for the bytes. */
dn_slot_verdict dn_slot_claim(dn_stream *stream, dn_member_set readers, size_t bytes, int *place);

/* After a disagreement: the member will not read this rank's post of the current round after all. */
void dn_slot_excuse(const dn_stream *stream, int reader);

static inline int dn_slot_number(const dn_stream *stream, uint64_t round)
{
    return stream->first_slot + ((int)round & stream->slot_mask);
}

/* By place. */
static inline dn_flag *dn_slot_flags(const dn_stream *stream, uint64_t round)
{
    return &stream->team->flags[dn_slot_number(stream, round) * stream->team->flags_in_slot];
}

static inline dn_flag *dn_slot_flag(const dn_stream *stream, uint64_t round, int member)
{
    return &dn_slot_flags(stream, round)[stream->team->members[member].place];
}

/* Makes a flag whose bytes are in place this rank's post of the current round. */
void dn_stream_publish(dn_stream *stream, dn_flag *flag, dn_heading heading, dn_member_set readers);

static inline bool dn_flag_is_current(const dn_flag *flag, const dn_stream *stream)
{
    /* Acquire: pairs with dn_stream_publish. */
    if (atomic_load_explicit(&flag->round, memory_order_acquire) != stream->round)
        return false;
    dn_tsan_acquire();
    return true;
}

/* A member's post of the current round, or NULL if it is not there yet. */
DN_INLINE const dn_flag *dn_stream_find(const dn_stream *stream, int member)
{
    const dn_flag *flag = dn_slot_flag(stream, stream->round, member);
    __builtin_prefetch((const char *)flag + DN_CACHE_LINE); /* so that it arrives with the first line */
    return dn_flag_is_current(flag, stream) ? flag : NULL;
}

/* Call when the posts of `posters` have been seen. A member posts only after it has acknowledged the rounds
 * before, so hearing from all saves looking at their acknowledgements. */
static inline void dn_stream_heard(dn_stream *stream, dn_member_set posters)
{
    /* Taking the next flag from its last readers overlaps the rest of the call. */
    const char *next = (const char *)dn_slot_flag(stream, stream->round + 1, stream->team->rank);
    dn_prefetch_to_write(next);
    dn_prefetch_to_write(next + DN_CACHE_LINE);
    if (posters == stream->team->others) {
        stream->settled = stream->round;
        stream->settled_by = posters;
    }
}

/* Ends the round, and acknowledges the posts of `posters`. */
void dn_stream_release(dn_stream *stream, dn_member_set posters);

enum { DN_REALIGNMENT = 1 << 24 }; /* more rounds than any collective has */

/* Ends a collective whose members may have played different numbers of rounds. All skip to the same one. */
static inline void dn_stream_realign(dn_stream *stream, uint64_t first_round)
{
    stream->round = first_round + DN_REALIGNMENT + 1;
}

/* Of any place but the flag. */
char *dn_place_address(const dn_stream *stream, int member, int place);
/* Takes over the travelling buffer of a post that has been read. */
void dn_place_keep(int place);
