/* Which algorithm a team's reduction takes, and where its data may be cut. */
#include "coll/shm/reductions.h"

#include "coll/algorithms/algorithms.h"

/* ---- the grain ---- */

/* Or something above DN_POST_LIMIT, if it is. */
static size_t common_multiple(size_t one, size_t other)
{
    if (dn_max(one, other) > DN_POST_LIMIT)
        return DN_POST_LIMIT + 1;
    size_t divisor = one;
    for (size_t rest = other, next; rest > 0; divisor = rest, rest = next)
        next = divisor % rest;
    return one / divisor * other;
}

/* For small items it is also whole cache lines, so that each line of a slice has one reader. False if no
 * piece has room for it. */
static bool set_grain(dn_team_reduction *self, size_t item)
{
    self->grain = item <= DN_CACHE_LINE && (item & (item - 1)) == 0 ? DN_CACHE_LINE
                  : item < DN_CACHE_LINE / 2                        ? common_multiple(item, DN_CACHE_LINE)
                                                                    : item;
    if (self->grain > self->step.piece)
        return false;
    self->step.piece -= self->step.piece % self->grain;
    return true;
}

/* Each of these joins the operands as a fold does. */
static void reduce_by_messages(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    if (root != DN_EVERY_MEMBER) {
        dn_binomial_reduce(schedule, mine, result.type ? result : mine, root);
    } else if ((schedule->size & (schedule->size - 1)) == 0) {
        dn_doubling_allreduce(schedule, mine, result);
    } else {
        dn_binomial_reduce(schedule, mine, result, 0);
        dn_binomial_bcast(schedule, result, 0);
    }
}

static void reduce_scatter_by_messages(dn_schedule *schedule, const dn_slices *mine, dn_buffer result)
{
    dn_slices sums =
        schedule->rank == 0 ? dn_cut_like(*mine, dn_schedule_scratch(schedule, mine->whole)) : *mine;
    dn_row blocks = dn_row_of_slices(schedule, &sums);
    dn_binomial_reduce(schedule, mine->whole, sums.whole, 0);
    dn_linear_scatter(schedule, &blocks, result, 0);
}

static void turn_to_team(dn_schedule *schedule, const dn_team *team)
{
    dn_schedule_among(schedule, &(dn_circle){team->size, team->rank, team->ranks, NULL});
}

static bool play_nothing(dn_team_step *step)
{
    (void)step;
    return true;
}

/* Items too large for a post go by messages, in this run and all later ones. Their steps are written only
 * now, since their scratch space would cost every large call. */
static DN_COLD void turn_to_messages(dn_team_reduction *self)
{
    dn_schedule *schedule = self->step.schedule;
    dn_insertion insertion = dn_schedule_insert(schedule, &self->step.step, self->partner);
    turn_to_team(schedule, self->step.stream->team);
    if (self->play == dn_play_reduce_scatter)
        reduce_scatter_by_messages(schedule, &self->slices, self->result);
    else
        reduce_by_messages(schedule, self->mine.first, self->result, self->root);
    dn_schedule_end_insert(schedule, insertion);
    self->play = play_nothing;
}

/* With a user's operation, the members' types may have items of different sizes. So before they cut the data,
 * they tell each other those sizes in a round of its own. */
static bool play_after_agreeing(dn_team_step *step)
{
    dn_team_reduction *self = (dn_team_reduction *)step;
    size_t item = (size_t)self->folder.like.type->size;
    if (!step->stream->posted) {
        void *space = dn_round_reserve(step, sizeof item);
        if (!space)
            return false;
        memcpy(space, &item, sizeof item);
        dn_round_publish(step, self->total);
    }
    if (!dn_round_collect(step, self->total))
        return false;
    dn_members_each (member, step->is_abandoned ? 0 : step->posters) {
        size_t theirs;
        memcpy(&theirs, dn_round_read(step, member), sizeof theirs);
        item = common_multiple(item, dn_max(theirs, 1));
    }
    dn_round_release(step);
    if (step->is_abandoned)
        return true;
    if (!set_grain(self, item))
        turn_to_messages(self);
    step->play = self->play; /* also for later runs */
    return step->play(step);
}

/* ---- the steps ---- */

DN_INLINE dn_team_reduction *add_reduction(dn_schedule *schedule, const dn_level *level,
                                           dn_team_algorithm *play, const dn_buffer *mine,
                                           const dn_buffer *result, size_t piece)
{
    dn_team_reduction *self = dn_team_step_add(schedule, level, play, sizeof *self);
    self->step.piece = piece;
    self->mine = dn_row_repeating(*mine);
    self->total = dn_buffer_size(mine);
    self->result = result ? *result : (dn_buffer){0};
    dn_folder_init(&self->folder, schedule, mine);
    dn_schedule_hold(schedule, mine->type);
    return self;
}

static DN_NOINLINE void prepare_cutting(dn_schedule *schedule, dn_team_reduction *self)
{
    if (self->folder.kernel) {
        set_grain(self, (size_t)self->folder.like.type->size);
        return;
    }
    self->play = self->step.play;
    self->step.play = play_after_agreeing;
    self->partner = dn_schedule_partner(schedule, 0);
}

/* Two members gain by slicing only what a user's function does, and only if that takes several rounds anyway.
 */
static size_t largest_flat(const dn_op *op, int members)
{
    if (members == 2)
        return op->predefined ? SIZE_MAX : dn_usual_piece();
    size_t most_read = dn_boot.is_oversubscribed ? DN_OVERSUBSCRIBED_FLAT_READING : DN_FLAT_READING;
    return op->predefined ? most_read / (size_t)members : DN_USER_CHUNK;
}

/* Only the root reads, if the data is so small that it takes one round and no member makes an offer. */
static void let_others_run_ahead(dn_team_reduction *self, size_t largest)
{
    dn_team_step *step = &self->step;
    const dn_team *team = step->stream->team;
    step->may_not_read = team->others & ~dn_only_member(self->root);
    step->largest_without_reading = dn_min(largest, 2 * (size_t)DN_LARGEST_PAYLOAD);
    if (self->total <= step->largest_without_reading) {
        step->readers = dn_reduction_readers(team, self->root);
        step->posters = dn_reduction_posters(team, self->root);
    }
}

void dn_team_reduce(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                    const dn_buffer *result, int root)
{
    const dn_team *team = level->team;
    size_t bytes = dn_buffer_size(mine), largest = largest_flat(schedule->op, team->size);
    bool is_flat = bytes <= largest;
    if (root != DN_EVERY_MEMBER && root != team->rank)
        result = NULL;

    /* The piece of a sliced reduction is a slice. A post has one for each member. */
    dn_team_reduction *self =
        add_reduction(schedule, level, is_flat ? dn_play_flat_reduce : dn_play_sliced_reduce, mine, result,
                      dn_piece_among(is_flat ? 1 : team->size));
    self->root = root;
    self->own_slice.type = NULL;
    if (is_flat && root == DN_EVERY_MEMBER && bytes <= DN_PAIRS_PIECE)
        self->step.piece = DN_PAIRS_PIECE;
    /* Below the top of a hierarchy all read all, so that all stay in step after a disagreement. */
    if (root != DN_EVERY_MEMBER && level->has_all) {
        let_others_run_ahead(self, largest);
        if (is_flat && result)
            self->step.play = dn_play_reduce_at_root;
    }
    if (!is_flat || bytes > self->step.piece)
        prepare_cutting(schedule, self);
}

void dn_team_reduce_scatter(dn_schedule *schedule, const dn_level *level, const dn_slices *mine,
                            dn_buffer result)
{
    int members = level->team->size;
    dn_team_reduction *self = add_reduction(schedule, level, dn_play_reduce_scatter, &mine->whole, &result,
                                            dn_piece_among(members - 1));
    self->mine = dn_row_of_slices(schedule, mine);
    self->total = (size_t)dn_largest_block(&self->mine, members);
    if (self->total > self->step.piece) {
        self->slices = *mine;
        prepare_cutting(schedule, self);
    }
}

void dn_team_scan(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine,
                  const dn_buffer *result, bool inclusive)
{
    /* A scan's members do not all hear from each other, so they cannot agree on a grain. */
    if (!schedule->op->predefined && dn_buffer_size(mine) > DN_USER_CHUNK) {
        turn_to_team(schedule, level->team);
        (inclusive ? dn_doubling_scan : dn_doubling_exscan)(schedule, *mine, *result);
        dn_schedule_among(schedule, NULL);
        return;
    }
    dn_team_reduction *self = add_reduction(schedule, level, dn_play_scan, mine, result, dn_usual_piece());
    dn_member_set earlier = dn_only_member(self->step.rank) - 1;
    self->step.posters = earlier;
    self->step.readers &= ~earlier;
    self->operands = self->step.rank + inclusive;
    if (self->total > self->step.piece)
        prepare_cutting(schedule, self);
}
