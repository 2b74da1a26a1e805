/* In round k each rank signals the one 2^k ahead of it, and so has heard, directly or not, from the
 * 2^(k+1) - 1 behind it. Cost: log p rounds of an empty message. */
#include "coll/algorithms/algorithms.h"

void dn_dissemination_barrier(dn_schedule *schedule)
{
    for (int distance = 1; distance < schedule->size; distance *= 2) {
        dn_schedule_receive(schedule, dn_no_data(), dn_schedule_ahead(schedule, -distance));
        dn_schedule_send(schedule, dn_no_data(), dn_schedule_ahead(schedule, distance));
        dn_schedule_wait(schedule);
    }
}
