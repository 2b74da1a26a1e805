#include "coll/device/offer.h"

#include "coll/shm/rounds.h"

/* What an offer posts. */
typedef struct {
    uint64_t gpu;
    uint64_t bytes;
} terms;

typedef struct {
    dn_team_step step;
    terms own;
    dn_offer outcome;
} offer_step;

bool dn_offer_is_possible(const dn_schedule *schedule, size_t message_size)
{
    return message_size > DN_LARGEST_PAYLOAD && schedule->size > 1 && dn_schedule_single_team(schedule);
}

static bool post_offer(offer_step *self)
{
    dn_team_step *step = &self->step;
    if (step->stream->posted)
        return true;
    void *space = dn_round_reserve(step, sizeof self->own);
    if (space) {
        memcpy(space, &self->own, sizeof self->own);
        dn_round_publish(step, DN_OFFER_TOTAL);
    }
    return space;
}

/* Members that disagree on the call decline too, and their team steps then report that. */
static bool have_all_offered(const dn_team_step *step)
{
    dn_members_each (member, step->posters) {
        const dn_heading *theirs = dn_round_heading(step, member);
        if (dn_heading_total(theirs) != DN_OFFER_TOTAL || theirs->fingerprint != step->schedule->fingerprint)
            return false;
    }
    return true;
}

/* All members see the same terms, and so come to the same answer. */
static bool is_worthwhile(const offer_step *self)
{
    terms all[DN_TEAM_LIMIT] = {self->own};
    int count = 1;
    dn_members_each (member, self->step.posters)
        memcpy(&all[count++], dn_round_read(&self->step, member), sizeof *all);
    bool is_large = false, is_shared = false;
    for (int i = 0; i < count; i++) {
        is_large |= all[i].bytes >= DN_BYTES_WORTH_TURNS;
        for (int earlier = 0; earlier < i; earlier++)
            is_shared |= all[earlier].gpu == all[i].gpu;
    }
    return is_large || !is_shared;
}

static bool play_offer(dn_team_step *step)
{
    offer_step *self = (offer_step *)step;
    if (!post_offer(self) || !dn_round_await(step))
        return false;
    bool is_accepted = have_all_offered(step) && is_worthwhile(self);
    dn_round_release(step);
    self->outcome = (dn_offer){is_accepted, !is_accepted};
    if (is_accepted)
        dn_team_step_skip_next(step);
    return true;
}

static offer_step *add_step(dn_schedule *schedule, dn_team_algorithm *play, const dn_device *device)
{
    offer_step *self = dn_team_step_add(schedule, dn_schedule_single_team(schedule), play, sizeof *self);
    self->own = (terms){dn_device_gpu(device)};
    return self;
}

const dn_offer *dn_schedule_offer(dn_schedule *schedule, const dn_device *device, size_t bytes)
{
    offer_step *self = add_step(schedule, play_offer, device);
    self->own.bytes = bytes;
    return &self->outcome;
}

static bool play_announcement(dn_team_step *step)
{
    if (!post_offer((offer_step *)step))
        return false;
    dn_round_release(step);
    return true;
}

void dn_schedule_announce_messages(dn_schedule *schedule, const dn_device *device)
{
    add_step(schedule, play_announcement, device)->step.posters = 0;
}
