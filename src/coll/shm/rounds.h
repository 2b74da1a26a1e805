/* What the steps of steps.h are made of: posting, collecting the others' posts, and releasing them (slots.h).
 * None of these functions waits. One that gives false or NULL must be called again later.
 *
 * The steps on a stream take turns in the order in which they were written. A persistent schedule has streams
 * of its own, because ranks may start those in different orders. */
#pragma once

#include "boot/boot.h"
#include "coll/shm/steps.h"
#include "memory/copy.h"

/* For the functions that play rounds: they get the calls below inlined. */
#define DN_FLATTEN __attribute__((flatten))

typedef struct dn_team_step dn_team_step;

/* Plays as many rounds as it can, and says whether the step is done. */
typedef bool dn_team_algorithm(dn_team_step *step);

/* A kind of step with more to remember starts with this. */
struct dn_team_step {
    dn_step step;
    dn_schedule *schedule;
    dn_stream *stream;
    dn_team_algorithm *play;
    int rank, size;
    dn_member_set readers; /* of this rank's posts */
    dn_member_set posters; /* whose posts it reads */
    /* One of these whose total is this small reads no post, though this rank may take it for a reader. */
    dn_member_set may_not_read;
    size_t largest_without_reading;
    size_t piece; /* how much of a block goes in one round */

    /* The current run. */
    size_t done; /* bytes of a block dealt with */
    uint64_t first_round;
    bool is_abandoned; /* a post was of another call or size */
    bool has_met_other_call;

    /* The rest is rounds.c's. */
    bool has_played;
    bool has_met_offer;    /* in the current round */
    bool may_watch;        /* for a post in the current round (watch.h) */
    dn_member_set arrived; /* in the current round */
    const dn_flag **flags; /* by member, of those that have arrived */
    uint64_t turn;
    dn_flag *reserved;
    int reserved_place;
    struct dn_fallbacks *fallbacks;
};

/* `size` is that of the step's struct. At first it reads, and is read by, all the other members. */
void *dn_team_step_add(dn_schedule *schedule, const dn_level *level, dn_team_algorithm *play, size_t size);

/* Ranks that share cores use the largest pieces, for the fewest context switches. Otherwise a piece need only
 * be so large that it has left the reader's cache when its slot is written again: exchanging 256 KiB on Zen 3
 * takes 44 microseconds in pieces of 16 KiB, and 31 from 64 KiB up. */
static inline size_t dn_usual_piece(void)
{
    return dn_boot.is_oversubscribed ? DN_POST_LIMIT : 128 * DN_KiB;
}

/* A pair swaps its buffers (slots.c), which pays only for lines that both posts use. So it exchanges 200 KiB
 * an eighth sooner in one piece than in a long and a short one. */
#define DN_PAIRS_PIECE DN_POST_LIMIT

/* The usual piece, if a post must hold `count` of them. */
static inline size_t dn_piece_among(int count)
{
    if (count == 1)
        return dn_usual_piece();
    return dn_min(dn_usual_piece(), (size_t)(DN_POST_LIMIT / count / DN_CACHE_LINE * DN_CACHE_LINE));
}

/* The size of the current round's piece of a block. */
static inline size_t dn_piece_of(const dn_team_step *step, size_t total)
{
    return dn_min(step->piece, total - dn_min(step->done, total));
}

/* ---- posting ---- */

/* Room for this rank's post of the current round, of at most DN_POST_LIMIT bytes. */
void *dn_round_reserve(dn_team_step *step, size_t bytes);
void dn_round_publish(dn_team_step *step, size_t total);

/* Copies some of `data` into that room. */
void dn_round_write(dn_team_step *step, void *space, const dn_buffer *data, size_t offset, size_t bytes);

/* All three at once, for the current piece of the first `total` bytes of `data`. */
bool dn_round_post_piece(dn_team_step *step, const dn_buffer *data, size_t total);
/* The same for each block of a row but this rank's own. `total` is the size of the largest. */
bool dn_round_post_blocks(dn_team_step *step, const dn_row *row, size_t total);

/* ---- reading ---- */

/* Sizes that differ between members. */
#define DN_ANY_TOTAL SIZE_MAX

/* The total of a post that has no data, but offers to move it in messages (offer.h). */
#define DN_OFFER_TOTAL (((size_t)1 << 48) - 2)

/* Whether the posts of all the posters are there. One that is of another call, or states another total, sets
 * the schedule's error and abandons the step. Where all read all, they all see that in the same round. An
 * offer among posts of the same collective makes the round void: this ends it and gives false, and all post
 * the same again in the next. */
bool dn_round_collect(dn_team_step *step, size_t total);
/* The same without that check. */
bool dn_round_await(dn_team_step *step);
/* For reading posts as they come, also without the check, while some are missing. Gives the members whose
 * posts are new. */
dn_member_set dn_round_take_arrivals(dn_team_step *step);

/* These are for the posts of other members only: a rank's own may be overwritten once they have read it. */
static inline const dn_heading *dn_round_heading(const dn_team_step *step, int member)
{
    return &step->flags[member]->heading;
}

static inline const char *dn_round_read(const dn_team_step *step, int member)
{
    const dn_flag *flag = step->flags[member];
    if (dn_heading_place(&flag->heading) == DN_IN_FLAG)
        return (const char *)flag + offsetof(dn_flag, bytes);
    return dn_place_address(step->stream, member, dn_heading_place(&flag->heading)) +
           dn_heading_skew(&flag->heading);
}

/* A poster leaves out its own block. */
static inline size_t dn_block_number(int reader, int poster)
{
    return (size_t)(reader - (reader > poster));
}

/* This rank's piece in what came from dn_round_post_blocks. */
static inline const char *dn_round_read_block(const dn_team_step *step, int member, size_t total)
{
    return dn_round_read(step, member) + dn_piece_of(step, total) * dn_block_number(step->rank, member);
}

/* Sets the schedule's error, if any, for a post that is not what this rank expects. */
DN_COLD void dn_round_judge(dn_team_step *step, int member, size_t expected);

DN_COLD void dn_round_truncate(dn_team_step *step, int member, size_t total, size_t room);

/* How much of the current piece of a member's block of `total` bytes fits into `block`. Less than all is an
 * error. */
DN_INLINE size_t dn_round_fit(dn_team_step *step, int member, size_t total, const dn_buffer *block)
{
    size_t room = dn_buffer_size(block);
    if (dn_likely(total <= room))
        return dn_piece_of(step, total);
    dn_round_truncate(step, member, total, room);
    return dn_piece_of(step, room);
}

/* Copies that much. */
DN_INLINE void dn_round_deliver(dn_team_step *step, int member, const char *piece, size_t total,
                                const dn_buffer *block)
{
    dn_buffer_fill(block, step->done, piece, dn_round_fit(step, member, total, block));
}

/* The same for this rank's own, unless it is in place. */
DN_INLINE void dn_round_deliver_own(dn_team_step *step, const dn_buffer *own, const dn_buffer *block)
{
    size_t bytes = dn_round_fit(step, step->rank, dn_buffer_size(own), block);
    if (bytes > 0 && !dn_same_place(own, block))
        dn_buffer_move(*block, *own, step->done, bytes);
}

/* Ends the round. */
void dn_round_release(dn_team_step *step);

/* Makes the schedule's next team step only pass on its turn, in this run. */
void dn_team_step_skip_next(dn_team_step *step);
