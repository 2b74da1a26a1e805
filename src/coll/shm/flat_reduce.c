/* In each round every member posts a piece of its data, and folds all the pieces straight from the segments
 * into its result. Cost: n bytes copied in and pn reduced, in a single round if the data fits one piece. So
 * it suits small data, and two members at any size.
 *
 * In a reduce-scatter a member reads only its own block of each post, and in a scan only the posts of those
 * before it. */
#include "coll/shm/reductions.h"

DN_INLINE void fold_piece(dn_team_reduction *self, int count, bool has_blocks)
{
    dn_team_step *step = &self->step;
    if (!self->result.type || step->is_abandoned || count == 0)
        return;
    const char *operands[DN_TEAM_LIMIT];
    dn_members_each (member, step->posters)
        operands[member] =
            has_blocks ? dn_round_read_block(step, member, self->total) : dn_round_read(step, member);
    dn_buffer own = has_blocks ? dn_row_block(&self->mine, step->rank) : self->mine.first;
    dn_fold(&self->folder, operands, count, step->rank, (dn_buffer_tail){&own, step->done},
            (dn_buffer_tail){&self->result, step->done}, dn_piece_of(step, dn_buffer_size(&own)));
}

typedef enum { POSTS_PIECE, POSTS_BLOCKS, POSTS_NOTHING } posting;

DN_INLINE bool post(dn_team_reduction *self, posting what)
{
    dn_team_step *step = &self->step;
    if (what == POSTS_PIECE)
        return dn_round_post_piece(step, &self->mine.first, self->total);
    if (what == POSTS_BLOCKS)
        return dn_round_post_blocks(step, &self->mine, self->total);
    if (!dn_schedule_has_input(step->schedule, step->done + step->piece, self->total) ||
        !dn_round_reserve(step, 0))
        return false;
    dn_round_publish(step, self->total);
    return true;
}

DN_INLINE bool reduce_in_rounds(dn_team_step *step, posting what)
{
    dn_team_reduction *self = (dn_team_reduction *)step;
    do {
        if ((!step->stream->posted && !post(self, what)) || !dn_round_collect(step, self->total))
            return false;
        fold_piece(self, step->size, what == POSTS_BLOCKS);
        dn_round_release(step);
        step->schedule->stage->done = step->done += step->piece;
    } while (step->done < self->total && !step->is_abandoned);
    return true;
}

DN_FLATTEN bool dn_play_flat_reduce(dn_team_step *step)
{
    return reduce_in_rounds(step, POSTS_PIECE);
}

/* Nobody needs the root's data. */
DN_FLATTEN bool dn_play_reduce_at_root(dn_team_step *step)
{
    return reduce_in_rounds(step, POSTS_NOTHING);
}

DN_FLATTEN bool dn_play_reduce_scatter(dn_team_step *step)
{
    return reduce_in_rounds(step, POSTS_BLOCKS);
}

/* Those whose next piece is still to come. After a disagreement on the size, these are not all the same. */
static dn_member_set unfinished_posters(const dn_team_step *step)
{
    dn_member_set unfinished = step->posters;
    dn_members_each (member, dn_unlikely(step->is_abandoned) ? step->posters : 0) {
        const dn_heading *theirs = dn_round_heading(step, member);
        if (dn_heading_total(theirs) <= step->done + step->piece ||
            !dn_fingerprints_keep_step(step->schedule->fingerprint, theirs->fingerprint))
            unfinished &= ~dn_only_member(member);
    }
    return unfinished;
}

/* A member never hears from later ones, and so cannot know of a disagreement with them. Hence each posts all
 * of its own pieces and reads all of the others', whatever their sizes. */
DN_FLATTEN bool dn_play_scan(dn_team_step *step)
{
    dn_team_reduction *self = (dn_team_reduction *)step;
    do {
        bool posts = step->readers && (step->done == 0 || step->done < self->total);
        if (posts && !step->stream->posted && !dn_round_post_piece(step, &self->mine.first, self->total))
            return false;
        if (!dn_round_collect(step, self->total))
            return false;
        fold_piece(self, self->operands, false);
        step->posters = unfinished_posters(step);
        dn_round_release(step);
        step->done += step->piece;
    } while (step->done < self->total || (step->is_abandoned && step->posters));

    dn_stream_realign(step->stream, step->first_round);
    step->posters = dn_only_member(step->rank) - 1;
    return true;
}
