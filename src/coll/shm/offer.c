#include "coll/shm/offer.h"

#include "base/settings.h"
#include "coll/algorithms/algorithms.h"
#include "coll/shm/rounds.h"

/* What an offer posts. */
typedef struct {
    uint64_t is_on_device, gpu;
    uint64_t bytes, largest_block;
} terms;

typedef struct {
    dn_team_step step;
    terms own;
    dn_offer outcome;
} offer_step;

bool dn_offer_is_possible(const dn_schedule *schedule, size_t message_size)
{
    return message_size > DN_LARGEST_PAYLOAD && schedule->size > 1 && dn_schedule_single_team(schedule) &&
           dn_setting_value(DN_SETTING_GPU_IPC);
}

static bool post_offer(offer_step *self)
{
    dn_team_step *step = &self->step;
    void *space = dn_round_reserve(step, sizeof self->own);
    if (space) {
        memcpy(space, &self->own, sizeof self->own);
        dn_round_publish(step, DN_OFFER_TOTAL);
    }
    return space;
}

/* A member that is in another collective would not post again, so the error is found here. */
static bool are_all_in_step(dn_team_step *step)
{
    bool are_all = true;
    dn_members_each (member, step->posters)
        if (!dn_fingerprints_keep_step(step->schedule->fingerprint,
                                       dn_round_heading(step, member)->fingerprint)) {
            dn_round_judge(step, member, ((offer_step *)step)->own.bytes);
            are_all = false;
        }
    return are_all;
}

/* All members see the same posts, and so come to the same answer. If they disagree on a size or the
 * operation, their team steps report that. */
static bool should_accept(const offer_step *self)
{
    const dn_team_step *step = &self->step;
    terms all[DN_TEAM_LIMIT] = {self->own};
    int count = 1;
    bool is_shared = false;
    dn_members_each (member, step->posters) {
        const dn_heading *heading = dn_round_heading(step, member);
        if (dn_heading_total(heading) != DN_OFFER_TOTAL ||
            heading->fingerprint != step->schedule->fingerprint)
            return false;
        terms *theirs = memcpy(&all[count++], dn_round_read(step, member), sizeof *theirs);
        if (theirs->is_on_device != self->own.is_on_device || theirs->bytes != self->own.bytes ||
            theirs->largest_block != self->own.largest_block)
            return false;
        for (const terms *earlier = all; earlier < theirs; earlier++)
            is_shared |= theirs->is_on_device && earlier->gpu == theirs->gpu;
    }
    return !is_shared || self->own.bytes >= DN_BYTES_WORTH_TURNS;
}

static bool play_offer(dn_team_step *step)
{
    offer_step *self = (offer_step *)step;
    if ((!step->stream->posted && !post_offer(self)) || !dn_round_await(step))
        return false;
    bool are_in_step = are_all_in_step(step), is_accepted = should_accept(self);
    dn_round_release(step);
    self->outcome = (dn_offer){is_accepted, .is_declined = are_in_step && !is_accepted};
    if (!self->outcome.is_declined)
        dn_team_step_skip_next(step);
    return true;
}

const dn_offer *dn_schedule_offer(dn_schedule *schedule, const dn_device *device, size_t bytes,
                                  size_t largest_block)
{
    offer_step *self =
        dn_team_step_add(schedule, dn_schedule_single_team(schedule), play_offer, sizeof *self);
    self->own = (terms){device != NULL, device ? dn_device_gpu(device) : 0, bytes, largest_block};
    return &self->outcome;
}

void dn_exchange_if_accepted(dn_schedule *schedule, const dn_offer *offer, const dn_row *send,
                             const dn_row *receive)
{
    if (!offer)
        return;
    dn_step *start = dn_schedule_if(schedule, &offer->is_accepted);
    dn_direct_alltoall(schedule, send, receive);
    dn_schedule_end_if(schedule, start);
}

static bool play_announcement(dn_team_step *step)
{
    if (!dn_round_reserve(step, 0))
        return false;
    dn_round_publish(step, DN_OFFER_TOTAL);
    dn_round_release(step);
    return true;
}

void dn_bcast_by_messages(dn_schedule *schedule, dn_buffer data)
{
    dn_team_step *step =
        dn_team_step_add(schedule, dn_schedule_single_team(schedule), play_announcement, sizeof *step);
    step->posters = 0;
    dn_row copies = dn_row_repeating(data);
    dn_linear_scatter(schedule, &copies, data, schedule->rank);
}
