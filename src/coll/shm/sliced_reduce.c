/* The data goes through in chunks, and each member folds one slice of every chunk. A post holds the member's
 * folded slice of one chunk, and then its contribution to the others' slices of the next, so c chunks take c
 * + 1 rounds. Cost: n bytes copied in, n reduced and n copied out, whatever p is. */
#include "coll/shm/reductions.h"

typedef struct {
    size_t start, bytes;
    size_t slice; /* the room for each member's */
} chunk;

typedef struct {
    size_t start, bytes; /* within its chunk */
} slice;

static size_t chunk_limit(const dn_team_step *step)
{
    return step->piece * (size_t)step->size;
}

/* Past the end of the data, it is empty. */
static chunk chunk_at(const dn_team_reduction *self, size_t start)
{
    start = dn_min(start, self->total);
    size_t bytes = dn_min(chunk_limit(&self->step), self->total - start);
    size_t grain_each = self->grain * (size_t)self->step.size;
    return (chunk){start, bytes, (bytes + grain_each - 1) / grain_each * self->grain};
}

static slice slice_of(chunk whole, int member)
{
    size_t start = dn_min((size_t)member * whole.slice, whole.bytes);
    return (slice){start, dn_min(whole.slice, whole.bytes - start)};
}

/* Where the contribution to a chunk starts in a post. */
static size_t contribution_offset(const dn_team_step *step, chunk whole)
{
    return whole.start > 0 ? step->piece : 0;
}

/* A slice is folded in private memory, since a post's lines must first be taken from their last readers,
 * which a plain copy does best. */
static dn_buffer_tail folded_slice(dn_team_reduction *self, chunk whole)
{
    if (self->result.type)
        return (dn_buffer_tail){&self->result, whole.start + slice_of(whole, self->step.rank).start};
    if (!self->own_slice.type)
        self->own_slice = dn_schedule_bytes(self->step.schedule, (dn_count)whole.slice);
    return (dn_buffer_tail){&self->own_slice, 0};
}

static bool post(dn_team_reduction *self, chunk folded, chunk next)
{
    dn_team_step *step = &self->step;
    slice own = slice_of(next, step->rank);
    size_t offset = contribution_offset(step, next), rest = own.start + own.bytes;
    char *space =
        dn_schedule_has_input(step->schedule, next.start + next.bytes, self->total)
            ? dn_round_reserve(step, next.bytes > 0 ? offset + next.bytes - own.bytes : folded.slice)
            : NULL;
    if (!space)
        return false;
    if (folded.bytes > 0) {
        dn_buffer_tail sum = folded_slice(self, folded);
        dn_round_write(step, space, sum.buffer, sum.offset, slice_of(folded, step->rank).bytes);
    }
    if (next.bytes > 0) {
        dn_round_write(step, space + offset, &self->mine.first, next.start, own.start);
        dn_round_write(step, space + offset + own.start, &self->mine.first, next.start + rest,
                       next.bytes - rest);
    }
    dn_round_publish(step, self->total);
    return true;
}

static void fold_own_slice(dn_team_reduction *self, chunk whole)
{
    const dn_team_step *step = &self->step;
    slice own = slice_of(whole, step->rank);
    if (own.bytes == 0)
        return;
    const char *operands[DN_TEAM_LIMIT];
    dn_members_each (member, step->posters)
        operands[member] = dn_round_read(step, member) + contribution_offset(step, whole) +
                           dn_block_number(step->rank, member) * whole.slice;
    dn_fold(&self->folder, operands, step->size, step->rank,
            (dn_buffer_tail){&self->mine.first, whole.start + own.start}, folded_slice(self, whole),
            own.bytes);
}

static void copy_other_slices(const dn_team_reduction *self, chunk whole)
{
    dn_member_set posters = self->result.type && whole.bytes > 0 ? self->step.posters : 0;
    dn_members_each (member, posters)
        __builtin_prefetch(dn_round_read(&self->step, member));
    dn_members_each (member, posters) {
        slice theirs = slice_of(whole, member);
        dn_unpack(&self->result, whole.start + theirs.start, dn_round_read(&self->step, member),
                  theirs.bytes);
    }
}

/* A round has the contributions to the chunk at `done`, and the folded slices of the one before. */
bool dn_play_sliced_reduce(dn_team_step *step)
{
    dn_team_reduction *self = (dn_team_reduction *)step;
    for (size_t limit = chunk_limit(step);; step->done += limit) {
        chunk before = chunk_at(self, step->done > 0 ? step->done - limit : self->total),
              current = chunk_at(self, step->done);
        if ((!step->stream->posted && !post(self, before, current)) || !dn_round_collect(step, self->total))
            return false;
        if (!step->is_abandoned) {
            copy_other_slices(self, before);
            fold_own_slice(self, current);
        }
        dn_round_release(step);
        step->schedule->stage->done = current.start;
        if (current.bytes == 0 || step->is_abandoned)
            return true;
    }
}
