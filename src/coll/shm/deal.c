/* Blocks whose sizes only their senders know. A post tells each reader the size of its block, and has the
 * next piece of each. A member plays only as many rounds as its own blocks need. A very large block goes as a
 * message instead, straight between the user's buffers. Cost: each byte is copied in and out. */
#include "coll/shm/rounds.h"

/* If a poster's blocks have one size, its heading gives that. Otherwise the post starts with a list. */
typedef uint32_t listed_size;

#define BY_MESSAGE UINT32_MAX
#define AS_LISTED (UINT32_MAX - 1)

/* Added to the size in a heading. No block is this large, so the post cannot be taken for a piece of one. */
#define DEALT ((size_t)1 << 47)

typedef struct {
    dn_team_step step;
    dn_row send, receive;
    dn_member_set readers, posters; /* of the first round */
    dn_member_set unfinished;       /* the readers of the next */
    bool has_own_block, owes_own_block;
    bool has_one_reader;
    dn_partner partner; /* but for its rank */
} deal;

static dn_partner partner_of(const deal *self, int member)
{
    dn_partner partner = self->partner;
    partner.rank = self->step.stream->team->ranks[member];
    return partner;
}

/* Between two chiplets of a Zen 5, posts move a MiB a fifth sooner than a message. In a wide team their
 * pieces are small, and each round holds up many ranks. */
static size_t largest_in_posts(const dn_team_step *step)
{
    return (step->size < DN_WIDE_TEAM ? 16 : DN_RING_BUFFERS) * step->piece;
}

/* A device's block would cost a trip to the device for each piece. */
static listed_size size_to_list(const dn_team_step *step, const dn_buffer *block)
{
    size_t size = dn_buffer_size(block);
    return size <= (dn_unlikely(block->device) ? dn_min(8 * DN_KiB, step->piece) : largest_in_posts(step))
               ? (listed_size)size
               : BY_MESSAGE;
}

typedef struct {
    size_t start, bytes;
} span;

/* A block's pieces are equal, since a reader cannot start before the first is there. */
static span piece_of(const dn_team_step *step, listed_size size)
{
    if (dn_likely(size <= step->piece) || size == BY_MESSAGE)
        return (span){0, step->done == 0 && size != BY_MESSAGE ? size : 0};
    size_t rounds = (size - 1) / step->piece + 1, each = dn_round_up((size - 1) / rounds + 1, DN_CACHE_LINE);
    size_t start = dn_min(step->done / step->piece * each, size);
    return (span){start, dn_min(each, size - start)};
}

static bool has_more(const dn_team_step *step, listed_size size)
{
    return size != BY_MESSAGE && size > step->done + step->piece;
}

static DN_NOINLINE void send_block(deal *self, int reader)
{
    dn_buffer block = dn_row_block(&self->send, reader);
    dn_schedule_start_send(self->step.schedule, &block, partner_of(self, reader));
}

static DN_NOINLINE void receive_block(deal *self, int poster)
{
    dn_buffer block = dn_row_block(&self->receive, poster);
    dn_schedule_start_receive(self->step.schedule, &block, partner_of(self, poster));
}

static bool post(deal *self)
{
    dn_team_step *step = &self->step;
    listed_size sizes[DN_TEAM_LIMIT], common = 0;
    size_t count = 0, bytes = 0;
    dn_members_each (reader, self->readers) {
        dn_buffer block = dn_row_block(&self->send, reader);
        listed_size size = sizes[count] = size_to_list(step, &block);
        common = count++ == 0 || size == common ? size : AS_LISTED;
        bytes += piece_of(step, size).bytes;
    }
    size_t list = common == AS_LISTED ? count * sizeof *sizes : 0;
    char *space = dn_round_reserve(step, list + bytes);
    if (!space)
        return false;

    dn_copy_run(space, sizes, list);
    space += list;
    dn_member_set unfinished = 0;
    const listed_size *size = sizes;
    dn_members_each (reader, self->readers) {
        dn_buffer block = dn_row_block(&self->send, reader);
        if (*size == BY_MESSAGE && step->done == 0)
            send_block(self, reader);
        span piece = piece_of(step, *size);
        dn_round_write(step, space, &block, piece.start, piece.bytes);
        space += piece.bytes;
        unfinished |= has_more(step, *size++) ? dn_only_member(reader) : 0;
    }
    dn_round_publish(step, DEALT + common);
    self->unfinished = unfinished;
    return true;
}

/* Says whether the poster has more for this rank. */
static bool read_post(deal *self, int poster)
{
    dn_team_step *step = &self->step;
    dn_schedule *schedule = step->schedule;
    const dn_heading *theirs = dn_round_heading(step, poster);
    if (dn_unlikely(dn_heading_total(theirs) - DEALT > BY_MESSAGE ||
                    !dn_fingerprints_keep_step(schedule->fingerprint, theirs->fingerprint))) {
        dn_round_judge(step, poster, dn_heading_total(theirs));
        return false;
    }

    const char *piece = dn_round_read(step, poster);
    size_t number = self->has_one_reader ? 0 : dn_block_number(step->rank, poster);
    listed_size size = (listed_size)dn_heading_total(theirs);
    if (size == AS_LISTED) {
        const listed_size *sizes = (const void *)piece;
        piece = (const char *)(sizes + step->size - 1);
        for (size_t earlier = 0; earlier < number; earlier++)
            piece += piece_of(step, sizes[earlier]).bytes;
        size = sizes[number];
    } else {
        piece += number * piece_of(step, size).bytes;
    }
    if (size == BY_MESSAGE) {
        receive_block(self, poster);
        return false;
    }

    dn_buffer block = dn_row_block(&self->receive, poster);
    size_t room = dn_buffer_size(&block);
    if (dn_unlikely(theirs->fingerprint != schedule->fingerprint || size > room))
        dn_schedule_judge(schedule, step->stream->team->members[poster].peer->name, theirs->fingerprint, size,
                          room);
    span own = piece_of(step, size);
    if (own.start < room)
        dn_buffer_fill(&block, own.start, piece, dn_min(own.bytes, room - own.start));
    return has_more(step, size);
}

/* Each is read as it comes, so that a late member does not hold up the copying of the others' blocks. */
static bool read_posts(deal *self)
{
    dn_team_step *step = &self->step;
    while (step->posters & ~step->arrived) {
        dn_member_set arrivals = dn_round_take_arrivals(step);
        if (!arrivals)
            return false;
        dn_members_each (poster, arrivals)
            if (!read_post(self, poster))
                step->posters &= ~dn_only_member(poster);
    }
    return true;
}

/* It is copied, if it has at most `limit` bytes, while this rank would otherwise wait. */
static void copy_own_block(deal *self, size_t limit)
{
    if (!self->owes_own_block)
        return;
    dn_buffer own = dn_row_block(&self->send, self->step.rank),
              block = dn_row_block(&self->receive, self->step.rank);
    if (dn_buffer_size(&own) > limit)
        return;
    self->owes_own_block = false;
    if (!dn_same_place(&own, &block))
        dn_schedule_copy_now(self->step.schedule, &own, &block);
}

static DN_FLATTEN bool play(dn_team_step *step)
{
    deal *self = (deal *)step;
    do {
        if (step->readers && !step->stream->posted && !post(self))
            return false;
        if (step->posters)
            copy_own_block(self, largest_in_posts(step));
        if (!read_posts(self))
            return false;
        dn_round_release(step);
        step->readers &= self->unfinished;
        /* The next collective starts in the slot after the first, and should not have to wait for it. */
        step->stream->round += step->done == 0;
        step->done += step->piece;
    } while (step->readers | step->posters);
    dn_stream_realign(step->stream, step->first_round);
    copy_own_block(self, SIZE_MAX);

    step->readers = self->readers;
    step->posters = self->posters;
    self->owes_own_block = self->has_own_block;
    return true;
}

#define EVERYONE UINT64_MAX

/* This rank has a block of its own if it both sends and receives, or is the root. */
DN_INLINE void add_deal(dn_schedule *schedule, const dn_level *level, const dn_row *send,
                        dn_member_set readers, const dn_row *receive, dn_member_set posters,
                        bool has_one_reader)
{
    const dn_team *team = level->team;
    deal *self = dn_team_step_add(schedule, level, play, sizeof *self);
    self->readers = self->step.readers &= readers;
    self->posters = self->step.posters &= posters;
    self->owes_own_block = self->has_own_block = readers & posters & dn_only_member(team->rank);
    self->unfinished = 0;
    self->has_one_reader = has_one_reader;
    /* A line less leaves room for each reader's entry in the list. */
    size_t piece = has_one_reader ? dn_usual_piece() : dn_piece_among(team->size - 1);
    self->step.piece = piece - DN_CACHE_LINE;
    self->send = *send;
    self->receive = *receive;
    self->partner = (dn_partner){schedule->comm, schedule->context};
    dn_schedule_hold(schedule, send->first.type);
    dn_schedule_hold(schedule, receive->first.type);
    dn_schedule_expect_messages(schedule);
    dn_schedule_wait(schedule);
}

void dn_team_gather(dn_schedule *schedule, const dn_level *level, const dn_buffer *mine, const dn_row *blocks,
                    int root)
{
    dn_row send = dn_row_repeating(*mine);
    add_deal(schedule, level, &send, dn_only_member(root), blocks ? blocks : &send, blocks ? EVERYONE : 0,
             true);
}

void dn_team_scatter(dn_schedule *schedule, const dn_level *level, const dn_row *blocks,
                     const dn_buffer *mine, int root)
{
    dn_row receive = dn_row_repeating(*mine);
    add_deal(schedule, level, blocks ? blocks : &receive, blocks ? EVERYONE : 0, &receive,
             dn_only_member(root), false);
}

void dn_team_alltoallv(dn_schedule *schedule, const dn_level *level, const dn_row *send,
                       const dn_row *receive)
{
    add_deal(schedule, level, send, EVERYONE, receive, EVERYONE, false);
}
