/* The data goes through in chunks, and each member folds one slice of every chunk. A post holds the member's
 * folded slice of one chunk, and then its contribution to the next, so c chunks take c + 1 rounds.
 * Cost: n bytes copied in, n reduced and n copied out, whatever p is. */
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

/* Room for a folded slice of `folded` bytes, and for the contribution to `next`. */
static char *reserve(dn_team_reduction *self, size_t folded, chunk next)
{
    if (!dn_schedule_has_input(self->step.schedule, next.start + next.bytes, self->total))
        return NULL;
    return dn_round_reserve(&self->step,
                            next.bytes > 0 ? contribution_offset(&self->step, next) + next.bytes : folded);
}

/* All but this member's own slice. */
static void contribute(const dn_team_reduction *self, chunk whole, char *post)
{
    if (whole.bytes == 0)
        return;
    char *to = post + contribution_offset(&self->step, whole);
    slice own = slice_of(whole, self->step.rank);
    size_t rest = own.start + own.bytes;
    dn_pack(&self->mine.first, whole.start, to, own.start);
    dn_pack(&self->mine.first, whole.start + rest, to + rest, whole.bytes - rest);
}

static void fold_own_slice(dn_team_reduction *self, chunk whole, char *post)
{
    const dn_team_step *step = &self->step;
    slice own = slice_of(whole, step->rank);
    const char *operands[DN_TEAM_LIMIT];
    dn_members_each (member, step->posters)
        operands[member] = dn_round_read(step, member) + contribution_offset(step, whole) + own.start;
    dn_buffer folded = dn_bytes(post, own.bytes);
    dn_fold(&self->folder, operands, step->size, step->rank,
            (dn_buffer_tail){&self->mine.first, whole.start + own.start}, (dn_buffer_tail){&folded, 0},
            own.bytes);
    if (self->result.type)
        dn_unpack(&self->result, whole.start + own.start, post, own.bytes);
}

static void copy_other_slices(const dn_team_reduction *self, chunk whole)
{
    dn_member_set posters = self->result.type ? self->step.posters : 0;
    dn_members_each (member, posters)
        __builtin_prefetch(dn_round_read(&self->step, member));
    dn_members_each (member, posters) {
        slice theirs = slice_of(whole, member);
        dn_unpack(&self->result, whole.start + theirs.start, dn_round_read(&self->step, member),
                  theirs.bytes);
    }
}

bool dn_play_sliced_reduce(dn_team_step *step)
{
    dn_team_reduction *self = (dn_team_reduction *)step;
    if (!step->stream->posted) {
        chunk first = chunk_at(self, 0);
        char *post = reserve(self, 0, first);
        if (!post)
            return false;
        contribute(self, first, post);
        dn_round_publish(step, self->total);
    }

    /* The posts being collected hold contributions to the chunk at `done`, and slices of the one before. */
    for (size_t limit = chunk_limit(step); dn_round_collect(step, self->total); step->done += limit) {
        bool is_last = step->done >= self->total || step->is_abandoned;
        chunk current = chunk_at(self, step->done), next = chunk_at(self, step->done + limit);
        char *post = is_last ? NULL : reserve(self, current.slice, next);
        if (!is_last && !post)
            return false;
        if (step->done > 0)
            copy_other_slices(self, chunk_at(self, step->done - limit));
        step->schedule->stage->done = current.start;
        if (is_last) {
            dn_round_release(step);
            return true;
        }
        fold_own_slice(self, current, post);
        contribute(self, next, post);
        dn_round_release(step);
        dn_round_publish(step, self->total);
    }
    return false;
}
