/* Blocks whose sizes only their senders know, in one round. A post lists the size of each reader's block, and
 * then has the small blocks themselves. A large one goes as a message instead, straight between the user's
 * buffers, and holds up only the two ranks that it concerns. Cost: each byte is copied in and out. */
#include "coll/shm/rounds.h"

typedef uint16_t listed_size;

enum { BY_MESSAGE = UINT16_MAX };

/* Above this a message is faster, since its sender and receiver copy at the same time. */
#define LARGEST_IN_POST (8 * DN_KiB)

/* No block is this large, so a list and a piece cannot be taken for each other. */
#define LIST_TOTAL (((size_t)1 << 48) - 1)

typedef struct {
    dn_team_step step;
    dn_row send, receive;
    dn_partner partner; /* but for its rank */
} deal;

static dn_partner partner_of(const deal *self, int member)
{
    dn_partner partner = self->partner;
    partner.rank = self->step.stream->team->ranks[member];
    return partner;
}

static bool post(deal *self)
{
    dn_team_step *step = &self->step;
    listed_size sizes[DN_TEAM_LIMIT];
    size_t list = (size_t)step->size * sizeof *sizes, bytes = list;
    for (int member = 0; member < step->size; member++) {
        bool reads = step->readers & dn_only_member(member);
        size_t size = reads ? (size_t)dn_size_of(dn_row_block(&self->send, member)) : 0;
        bool fits = size <= LARGEST_IN_POST && bytes + size <= DN_POST_LIMIT;
        sizes[member] = fits ? (listed_size)size : BY_MESSAGE;
        bytes += fits ? size : 0;
    }
    char *space = dn_round_reserve(step, bytes);
    if (!space)
        return false;

    dn_copy(space, sizes, list);
    space += list;
    dn_members_each (reader, step->readers) {
        dn_buffer block = dn_row_block(&self->send, reader);
        if (sizes[reader] == BY_MESSAGE) {
            dn_schedule_start_send(step->schedule, &block, partner_of(self, reader));
        } else {
            dn_pack(&block, 0, space, sizes[reader]);
            space += sizes[reader];
        }
    }
    dn_round_publish(step, LIST_TOTAL);
    return true;
}

static void read_post(deal *self, int poster)
{
    dn_team_step *step = &self->step;
    dn_schedule *schedule = step->schedule;
    const dn_heading *theirs = dn_round_heading(step, poster);
    if (dn_heading_total(theirs) != LIST_TOTAL ||
        !dn_fingerprints_keep_step(schedule->fingerprint, theirs->fingerprint)) {
        dn_round_judge(step, poster, dn_heading_total(theirs));
        return;
    }

    const listed_size *sizes = (const void *)dn_round_read(step, poster);
    dn_buffer block = dn_row_block(&self->receive, poster);
    size_t size = sizes[step->rank], room = dn_buffer_size(&block);
    if (size == BY_MESSAGE) {
        dn_schedule_start_receive(schedule, &block, partner_of(self, poster));
        return;
    }
    if (dn_unlikely(theirs->fingerprint != schedule->fingerprint || size > room))
        dn_schedule_judge(schedule, step->stream->team->members[poster].peer->name, theirs->fingerprint, size,
                          room);
    const char *bytes = (const char *)(sizes + step->size);
    for (int earlier = 0; earlier < step->rank; earlier++)
        bytes += sizes[earlier] == BY_MESSAGE ? 0 : sizes[earlier];
    dn_unpack(&block, 0, bytes, dn_min(size, room));
}

static bool play(dn_team_step *step)
{
    if ((step->readers && !step->stream->posted && !post((deal *)step)) || !dn_round_await(step))
        return false;
    dn_members_each (poster, step->posters)
        read_post((deal *)step, poster);
    dn_round_release(step);
    return true;
}

/* This rank's own block is copied if it both sends and receives, or is the root. */
static void add_deal(dn_schedule *schedule, const dn_level *level, const dn_row *send, dn_member_set readers,
                     const dn_row *receive, dn_member_set posters)
{
    int rank = level->team->rank;
    deal *self = dn_team_step_add(schedule, level, play, sizeof *self);
    self->step.readers &= readers;
    self->step.posters &= posters;
    self->send = *send;
    self->receive = *receive;
    self->partner = dn_schedule_partner(schedule, 0);
    dn_schedule_hold(schedule, send->first.type);
    dn_schedule_hold(schedule, receive->first.type);
    if (readers & posters & dn_only_member(rank))
        dn_schedule_copy(schedule, dn_row_block(send, rank), dn_row_block(receive, rank));
    dn_schedule_expect_messages(schedule);
    dn_schedule_wait(schedule);
}

#define EVERYONE UINT64_MAX

void dn_team_gather(dn_schedule *schedule, const dn_level *level, dn_buffer mine, const dn_row *blocks,
                    int root)
{
    dn_row send = dn_row_repeating(mine);
    add_deal(schedule, level, &send, dn_only_member(root), blocks ? blocks : &send, blocks ? EVERYONE : 0);
}

void dn_team_scatter(dn_schedule *schedule, const dn_level *level, const dn_row *blocks, dn_buffer mine,
                     int root)
{
    dn_row receive = dn_row_repeating(mine);
    add_deal(schedule, level, blocks ? blocks : &receive, blocks ? EVERYONE : 0, &receive,
             dn_only_member(root));
}

void dn_team_alltoallv(dn_schedule *schedule, const dn_level *level, const dn_row *send,
                       const dn_row *receive)
{
    add_deal(schedule, level, send, EVERYONE, receive, EVERYONE);
}
