/* The layout of the boards, and who may write where.
 *
 * A rank has a fixed set of slots, in lanes. The rounds of a communicator go round the slots of one lane,
 * which its context picks, so a reader knows where to look without asking. A slot is a notice, with room for
 * a few bytes, and a buffer for more. It is free again once every reader has written a receipt for it. */
#pragma once

#include "base/relay.h"
#include "coll/fingerprint.h"

enum {
    DN_BOARD_RANKS = 1024, /* of one job on one machine; with more, none uses boards */
    DN_PIECE_LIMIT = 256 * 1024,
    DN_NOTICE_ROOM = DN_APART - 24,
};

/* Where a post's bytes are, if not in the travelling buffer that a place on the machine names. */
enum { DN_IN_NOTICE = -1, DN_IN_SLOT = -2 };

typedef struct {
    uint64_t total : 48;
    int64_t place : 16;
    dn_fingerprint fingerprint;
} dn_heading;

typedef struct {
    _Atomic uint64_t round; /* written last */
    dn_heading heading;
    char bytes[DN_NOTICE_ROOM];
} dn_notice;

typedef struct {
    dn_peer *peer;
    void *board;
    int index; /* its place on the machine */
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

/* NULL if the ranks do not share boards. */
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
dn_notice *dn_slot_notice(const dn_stream *stream, uint64_t round, int rank);
/* For a rank's post of the current round. */
void dn_slot_write_receipt(const dn_stream *stream, int rank);

/* Makes a notice whose bytes are in place this rank's post of the current round. */
void dn_stream_publish(dn_stream *stream, dn_notice *notice, dn_heading heading);

static inline bool dn_notice_is_current(const dn_notice *notice, const dn_stream *stream)
{
    /* Acquire: pairs with dn_stream_publish. */
    if (atomic_load_explicit(&notice->round, memory_order_acquire) != stream->round)
        return false;
    dn_relay_take();
    return true;
}

static inline void dn_stream_pass(dn_stream *stream)
{
    stream->round++;
    stream->posted = false;
}

/* A place for more bytes than a notice holds, and its address. */
int dn_place_choose(const dn_stream *stream);
char *dn_place_address(const dn_stream *stream, uint64_t round, int rank, int place);
/* Takes over the travelling buffer of a post that has been read. */
void dn_place_keep(int place);

/* The job counts its posts that are on their way as messages, so that readers seldom need look for one. */
void dn_detours_count(int change);
bool dn_detours_are_about(void);
