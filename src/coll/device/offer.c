#include "coll/device/offer.h"

#include "coll/shm/rounds.h"

typedef struct {
    dn_team_step step;
    uint64_t gpu;
    size_t bytes;
    dn_offer outcome;
} offer_step;

bool dn_offer_is_possible(const dn_schedule *schedule, size_t message_size)
{
    return message_size > DN_LARGEST_PAYLOAD && schedule->size > 1 && dn_schedule_single_team(schedule);
}

/* An offer names the GPU of its poster. */
static bool post_offer(offer_step *self)
{
    dn_team_step *step = &self->step;
    if (step->stream->posted)
        return true;
    void *space = dn_round_reserve(step, sizeof self->gpu);
    if (space) {
        memcpy(space, &self->gpu, sizeof self->gpu);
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

static bool is_a_gpu_shared(const offer_step *self)
{
    uint64_t gpus[DN_TEAM_LIMIT] = {self->gpu};
    int count = 1;
    dn_members_each (member, self->step.posters) {
        memcpy(&gpus[count], dn_round_read(&self->step, member), sizeof *gpus);
        for (int earlier = 0; earlier < count; earlier++)
            if (gpus[earlier] == gpus[count])
                return true;
        count++;
    }
    return false;
}

static bool play_offer(dn_team_step *step)
{
    offer_step *self = (offer_step *)step;
    if (!post_offer(self) || !dn_round_await(step))
        return false;
    bool is_accepted =
        have_all_offered(step) && (self->bytes >= DN_BYTES_WORTH_TURNS || !is_a_gpu_shared(self));
    dn_round_release(step);
    self->outcome = (dn_offer){is_accepted, !is_accepted};
    if (is_accepted)
        dn_team_step_skip_next(step);
    return true;
}

static offer_step *add_step(dn_schedule *schedule, dn_team_algorithm *play, const dn_device *device)
{
    offer_step *self = dn_team_step_add(schedule, dn_schedule_single_team(schedule), play, sizeof *self);
    self->gpu = dn_device_gpu(device);
    return self;
}

const dn_offer *dn_schedule_offer(dn_schedule *schedule, const dn_device *device, size_t bytes)
{
    offer_step *self = add_step(schedule, play_offer, device);
    self->bytes = bytes;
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
