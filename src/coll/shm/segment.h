/* Collectives on the shared segments of one node.
 *
 * A collective is a series of rounds. In a round a rank may post some bytes, which all the others then read
 * where they lie, and release. A post is a flag, tagged with the communicator and the round, in one of the
 * poster's slots (slots.h). If another communicator's post is still in that slot, the bytes go by messages
 * instead (fallback.h). Algorithms cannot tell the difference, so a shortage of slots changes nothing but
 * speed, and no communicator ever waits for another.
 *
 * The collectives of one communicator take turns, in the order of their calls. A persistent one has rounds
 * of its own, because ranks may start those in different orders. */
#pragma once

#include "coll/collective.h"
#include "coll/state.h"
#include "memory/copy.h"
#include "op/op.h"

typedef struct dn_segment_call dn_segment_call;
typedef bool dn_segment_algorithm(dn_segment_call *call);

typedef struct {
    dn_segment_algorithm *algorithm;
    size_t piece; /* how much of a block goes in one round */
} dn_segment_method;

typedef struct {
    dn_segment_method method;
    dn_buffer send, receive; /* the first block of each; in place, `send` lies within `receive` */
    dn_kernel *kernel;
    int root;
    bool in_place;
} dn_segment_job;

struct dn_segment_call {
    dn_collective collective;
    dn_segment_job job;
    int rank, size;
    size_t done;    /* the algorithm's: bytes of a block dealt with */
    bool abandoned; /* calls differ, which all ranks see in the same round, and so stop after it */

    /* The rest is segment.c's and rounds.c's. */
    bool finished;
    int arrived; /* the posts of all lower ranks are there */
    uint64_t turn;
    dn_stream *stream;
    dn_flag *reserved;
    int reserved_place;
    struct dn_fallbacks *fallbacks;
};

/* These two need a communicator that has a team. */
static inline dn_stream *dn_segment_stream(const dn_comm *comm)
{
    return &comm->coll.state->stream;
}

int dn_segment_run(const dn_segment_job *job, dn_comm *comm, dn_form form);

/* A call for its owner to begin, advance and destroy. The stream must outlast its runs. */
dn_collective *dn_segment_call_new(const dn_segment_job *job, dn_stream *stream, dn_fingerprint fingerprint);
/* Gives such a call rounds of its own, before its first run. */
void dn_segment_call_persist(dn_collective *call);

/* ---- for algorithms: none of these waits ---- */

/* Room for this rank's next post, of at most DN_PIECE_LIMIT bytes, or NULL if it must try again later.
 * The next post may be reserved, but not published, before the current round is released. */
void *dn_segment_reserve(dn_segment_call *call, size_t bytes);
/* `total` is the size of the poster's whole block. */
void dn_segment_publish(dn_segment_call *call, size_t total);
/* Both at once, for the piece of the send buffer at `done`. False if it must try again later. */
bool dn_segment_post_piece(dn_segment_call *call, size_t bytes);
/* The same for a row of blocks, one for each rank: it posts that piece of all but this rank's own. */
bool dn_segment_post_blocks(dn_segment_call *call, size_t bytes);

/* The heading of one rank's post, or NULL if that is not there yet. */
const dn_heading *dn_segment_await(dn_segment_call *call, int rank);
/* Whether everyone's post is there. One that states another call or total abandons the call. */
bool dn_segment_collect(dn_segment_call *call, size_t total);
/* Another rank's post: a rank's own may be overwritten as soon as the others have read it. */
const char *dn_segment_read(const dn_segment_call *call, int rank);
/* This rank's piece in what another has posted with dn_segment_post_blocks. */
const char *dn_segment_read_block(const dn_segment_call *call, int rank, size_t bytes);

/* Each of these ends the round: after reading all the posts, or one of them. */
void dn_segment_release(dn_segment_call *call);
void dn_segment_release_one(dn_segment_call *call, int rank);

/* Copy the piece at `done` into a block of the receive buffer, as far as that has room. */
void dn_segment_deliver(dn_segment_call *call, int block, const void *piece, size_t bytes);
void dn_segment_deliver_own(dn_segment_call *call, const dn_buffer *own, size_t bytes);

/* Whether a rank's post is of the same call as this rank's. If not, it sets the call's error. */
bool dn_segment_agrees(dn_segment_call *call, int rank, const dn_heading *theirs, size_t total);
