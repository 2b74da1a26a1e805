/* The layout of the segments, and who may write where.
 *
 * A rank has a fixed set of slots, in rings. The rounds of a communicator go round the slots of one ring,
 * which its context picks, so a reader knows where to look without asking. A slot is a flag, with room for
 * a few bytes, and a buffer for more. It is free again once every reader has written an acknowledgement for
 * it. */
#pragma once

#include "base/tsan.h"
#include "coll/fingerprint.h"

enum {
    DN_SEGMENT_RANKS = 1024, /* of one job on one node; with more, none uses segments */
    DN_PIECE_LIMIT = 256 * 1024,
    DN_FLAG_ROOM = DN_APART - 24,
};

/* Where a post's bytes are, if not in the travelling buffer that a place on the node names. */
enum { DN_IN_FLAG = -1, DN_IN_SLOT = -2 };

typedef struct {
    uint64_t total : 48;
    int64_t place : 16;
    dn_fingerprint fingerprint;
} dn_heading;

typedef struct {
    _Atomic uint64_t round; /* written last */
    dn_heading heading;
    char bytes[DN_FLAG_ROOM];
} dn_flag;

typedef struct {
    dn_peer *peer;
    void *segment;
    int index; /* its place on the node */
} dn_member;

/* The ranks of a communicator. A slot keeps them until it is reused, since it may outlive the communicator.
 */
typedef struct {
    dn_object object;
    int rank, size;
    dn_member members[];
} dn_team;

/* A series of rounds. Their numbers start from a hash, so that each is a tag that no other series uses. */
typedef struct {
    dn_team *team;
    uint64_t origin, round;
    uint64_t settled; /* every rank has released all the rounds before this */
    bool posted;      /* by this rank, in the current round */
    int first_slot;
    uint64_t offshoots; /* the streams of persistent calls that have been derived from this one */
    uint64_t next_turn;
    _Atomic uint64_t turn;
    dn_gauge gauge;
} dn_stream;

/* NULL if the ranks do not share segments. */
dn_team *dn_team_new(dn_peer *const *peers, int size, int own_rank);
void dn_team_release(dn_team *team);

/* Takes over a reference to the team. */
void dn_stream_init(dn_stream *stream, dn_team *team, uint64_t origin);

typedef enum {
    DN_SLOT_CLAIMED,
    DN_SLOT_BEHIND, /* an earlier round of this stream is still being read */
    DN_SLOT_TAKEN,  /* by another stream */
} dn_slot_verdict;

dn_slot_verdict dn_slot_claim(const dn_stream *stream, uint64_t round);
dn_flag *dn_slot_flag(const dn_stream *stream, uint64_t round, int rank);
/* For a rank's post of the current round. */
void dn_slot_acknowledge(const dn_stream *stream, int rank);

/* Makes a flag whose bytes are in place this rank's post of the current round. */
void dn_stream_publish(dn_stream *stream, dn_flag *flag, dn_heading heading);

static inline bool dn_flag_is_current(const dn_flag *flag, const dn_stream *stream)
{
    /* Acquire: pairs with dn_stream_publish. */
    if (atomic_load_explicit(&flag->round, memory_order_acquire) != stream->round)
        return false;
    dn_tsan_acquire();
    return true;
}

static inline void dn_stream_pass(dn_stream *stream)
{
    stream->round++;
    stream->posted = false;
}

/* A place for more bytes than a flag holds, and its address. */
int dn_place_choose(const dn_stream *stream);
char *dn_place_address(const dn_stream *stream, uint64_t round, int rank, int place);
/* Takes over the travelling buffer of a post that has been read. */
void dn_place_keep(int place);

/* The job counts its posts that are on their way as messages, so that readers seldom need look for one. */
void dn_fallbacks_count(int change);
bool dn_fallbacks_exist(void);
