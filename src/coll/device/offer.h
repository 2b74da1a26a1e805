/* Finding out whether all members of a team will move their data from device to device, at no cost to a team
 * in which nobody would.
 *
 * A member that is willing posts an offer in place of its first data. If all have, they skip their team step
 * and exchange messages. Otherwise that round is void (shm/rounds.h), and the team step runs after all. */
#pragma once

#include "coll/schedule.h"

typedef struct {
    bool is_accepted, is_declined; /* conditions for the steps that follow */
} dn_offer;

/* Whether a collective in which each rank moves this much gains by an offer. */
bool dn_offer_is_worthwhile(const dn_schedule *schedule, size_t bytes);

/* The schedule's next team step must be one in which all members read all. */
const dn_offer *dn_schedule_offer(dn_schedule *schedule);

/* Of a broadcast's root, in place of its team step. The others cannot decline. */
void dn_schedule_announce_messages(dn_schedule *schedule);
