/* In each round every member posts a piece of its data, and copies out what the others have posted for it.
 * A piece is posted before its place is overwritten, so this works in place.
 * Cost: pn bytes copied out, and n in for an allgather or pn for an alltoall. */
#include "coll/shm/rounds.h"

static bool play_barrier(dn_team_step *step)
{
    if (!step->stream->posted) {
        if (!dn_round_reserve(step, 0))
            return false;
        dn_round_publish(step, 0);
    }
    if (!dn_round_collect(step, 0))
        return false;
    dn_round_release(step);
    return true;
}

void dn_team_barrier(dn_schedule *schedule, const dn_level *level)
{
    dn_team_step_add(schedule, level, play_barrier, sizeof(dn_team_step));
}

typedef struct {
    dn_team_step step;
    dn_row send, receive;
} exchange;

/* The posts say how large each block is, so all go on until the largest is through. */
static DN_FLATTEN bool play_allgather(dn_team_step *step)
{
    const exchange *self = (exchange *)step;
    const dn_buffer *mine = &self->send.first;
    size_t total = dn_buffer_size(mine), largest = total;
    do {
        if (!step->stream->posted) {
            if (!dn_round_post_piece(step, mine, total))
                return false;
            dn_buffer block = dn_row_block(&self->receive, step->rank);
            dn_round_deliver_own(step, mine, &block);
        }
        if (!dn_round_collect(step, self->receive.blocks ? DN_ANY_TOTAL : total))
            return false;
        dn_members_each (member, step->is_abandoned ? 0 : step->posters) {
            size_t theirs = dn_heading_total(dn_round_heading(step, member));
            dn_buffer block = dn_row_block(&self->receive, member);
            dn_round_deliver(step, member, dn_round_read(step, member), theirs, &block);
            largest = dn_max(largest, theirs);
        }
        dn_round_release(step);
        step->done += step->piece;
    } while (step->done < largest && !step->is_abandoned);
    return true;
}

static DN_FLATTEN bool play_alltoall(dn_team_step *step)
{
    const exchange *self = (exchange *)step;
    size_t total = dn_buffer_size(&self->send.first);
    do {
        if (!step->stream->posted) {
            if (!dn_round_post_blocks(step, &self->send, total))
                return false;
            dn_buffer own = dn_row_block(&self->send, step->rank),
                      block = dn_row_block(&self->receive, step->rank);
            dn_round_deliver_own(step, &own, &block);
        }
        if (!dn_round_collect(step, total))
            return false;
        dn_members_each (member, step->is_abandoned ? 0 : step->posters) {
            dn_buffer block = dn_row_block(&self->receive, member);
            dn_round_deliver(step, member, dn_round_read_block(step, member, total), total, &block);
        }
        dn_round_release(step);
        step->done += step->piece;
    } while (step->done < total && !step->is_abandoned);
    return true;
}

DN_INLINE void add_exchange(dn_schedule *schedule, const dn_level *level, dn_team_algorithm *play,
                            const dn_row *send, const dn_row *receive, size_t piece)
{
    exchange *self = dn_team_step_add(schedule, level, play, sizeof *self);
    self->step.piece = piece;
    self->send = *send;
    self->receive = *receive;
    dn_schedule_hold(schedule, send->first.type);
    dn_schedule_hold(schedule, receive->first.type);
}

void dn_team_allgather(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                       const dn_row *blocks)
{
    dn_row send = dn_row_repeating(*mine);
    add_exchange(schedule, level, play_allgather, &send, blocks,
                 level->team->size == 2 ? DN_PAIRS_PIECE : dn_usual_piece());
}

void dn_team_alltoall(dn_schedule *schedule, const dn_level *level, const dn_row *send, const dn_row *receive)
{
    add_exchange(schedule, level, play_alltoall, send, receive, dn_piece_among(level->team->size - 1));
}
