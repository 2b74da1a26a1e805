/* The root posts the data piece by piece, as far ahead as its slots allow, and all the others copy each piece
 * out. Cost: one copy of n bytes on each rank. The root's size alone decides how many pieces there are, so a
 * rank with too little or too much room stays in step.
 *
 * The root may post an offer instead, and then send each member a message (offer.h). */
#include "coll/shm/rounds.h"

typedef struct {
    dn_team_step step;
    dn_buffer data;
    int root;
} bcast;

static DN_FLATTEN bool post_pieces(dn_team_step *step)
{
    const dn_buffer *data = &((bcast *)step)->data;
    size_t total = dn_buffer_size(data) - step->schedule->shortfall;
    do {
        if (!dn_round_post_piece(step, data, total))
            return false;
        dn_round_release(step);
        step->schedule->stage->done = step->done += step->piece;
    } while (step->done < total);
    return true;
}

static bool read_pieces(dn_team_step *step);

static bool await_message(dn_team_step *step)
{
    if (dn_schedule_await_messages(step->schedule, NULL) != DN_HOOK_DONE)
        return false;
    step->play = read_pieces;
    return true;
}

static DN_COLD bool take_offer(dn_team_step *step)
{
    const bcast *self = (bcast *)step;
    dn_round_release(step);
    dn_schedule_start_receive(step->schedule, &self->data, dn_schedule_partner(step->schedule, self->root));
    step->play = await_message;
    return await_message(step);
}

static DN_FLATTEN bool read_pieces(dn_team_step *step)
{
    const bcast *self = (bcast *)step;
    dn_fingerprint mine = step->schedule->fingerprint;
    size_t room = dn_buffer_size(&self->data), total;
    do {
        if (!dn_round_await(step))
            return false;
        const dn_heading *theirs = dn_round_heading(step, self->root);
        total = dn_heading_total(theirs);
        if (dn_unlikely(theirs->fingerprint != mine || total != room)) {
            if (total == DN_OFFER_TOTAL && dn_fingerprints_keep_step(mine, theirs->fingerprint))
                return take_offer(step);
            dn_round_judge(step, self->root, room);
            if (!dn_fingerprints_keep_step(mine, theirs->fingerprint))
                total = 0;
        }
        dn_round_deliver(step, self->root, dn_round_read(step, self->root), dn_min(total, room), &self->data);
        dn_round_release(step);
        step->schedule->stage->done = step->done += step->piece;
    } while (step->done < total);
    return true;
}

void dn_team_bcast(dn_schedule *schedule, const dn_level *level, const dn_buffer *data, int root)
{
    /* The readers cannot start before the first piece is there, so it is smaller than usual. */
    enum { PIECE = 64 * 1024 };
    bool is_root = level->team->rank == root;
    bcast *self = dn_team_step_add(schedule, level, is_root ? post_pieces : read_pieces, sizeof *self);
    self->step.posters = is_root ? 0 : dn_only_member(root);
    self->step.piece = dn_boot.is_oversubscribed ? DN_POST_LIMIT : PIECE;
    self->data = *data;
    self->root = root;
    dn_schedule_hold(schedule, data->type);
}
