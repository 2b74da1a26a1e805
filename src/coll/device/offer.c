#include "coll/device/offer.h"

#include "coll/shm/rounds.h"

/* Processes that share a GPU take turns on it, and each turn costs 140 microseconds on an H100. In that time
 * about a MiB gets through the host's memory. */
#define BYTES_WORTH_A_TURN DN_MiB

typedef struct {
    dn_team_step step;
    dn_offer outcome;
} offer_step;

bool dn_offer_is_worthwhile(const dn_schedule *schedule, size_t bytes)
{
    return bytes >= BYTES_WORTH_A_TURN && schedule->size > 1 && dn_schedule_single_team(schedule);
}

static bool post_offer(dn_team_step *step)
{
    if (!step->stream->posted && !dn_round_reserve(step, 0))
        return false;
    if (!step->stream->posted)
        dn_round_publish(step, DN_OFFER_TOTAL);
    return true;
}

/* Members that disagree on the call decline too, and their team steps then report that. */
static bool play_offer(dn_team_step *step)
{
    if (!post_offer(step) || !dn_round_await(step))
        return false;
    bool is_accepted = true;
    dn_members_each (member, step->posters) {
        const dn_heading *theirs = dn_round_heading(step, member);
        is_accepted &=
            dn_heading_total(theirs) == DN_OFFER_TOTAL && theirs->fingerprint == step->schedule->fingerprint;
    }
    dn_round_release(step);
    ((offer_step *)step)->outcome = (dn_offer){is_accepted, !is_accepted};
    if (is_accepted)
        dn_team_step_skip_next(step);
    return true;
}

const dn_offer *dn_schedule_offer(dn_schedule *schedule)
{
    offer_step *self =
        dn_team_step_add(schedule, dn_schedule_single_team(schedule), play_offer, sizeof *self);
    return &self->outcome;
}

static bool play_announcement(dn_team_step *step)
{
    if (!post_offer(step))
        return false;
    dn_round_release(step);
    return true;
}

void dn_schedule_announce_messages(dn_schedule *schedule)
{
    dn_team_step *step =
        dn_team_step_add(schedule, dn_schedule_single_team(schedule), play_announcement, sizeof *step);
    step->posters = 0;
}
