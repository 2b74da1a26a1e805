/* After round k a rank holds the result of the 2^(k+1) ranks that end with itself: it has put that of
 * the rank 2^k behind in front of its own. Cost: log p rounds of n bytes. */
#include "coll/algorithms/algorithms.h"

/* Scans `running` in place over the ranks from `first` on. */
static void scan_from(dn_schedule *schedule, dn_buffer running, int first)
{
    dn_buffer incoming = dn_schedule_scratch(schedule, running);
    for (int distance = 1; distance < schedule->size - first; distance *= 2) {
        bool receives = schedule->rank - distance >= first;
        if (receives)
            dn_schedule_receive(schedule, incoming, schedule->rank - distance);
        if (distance < schedule->size - schedule->rank)
            dn_schedule_send(schedule, running, schedule->rank + distance);
        dn_schedule_wait(schedule);
        if (receives)
            dn_schedule_reduce(schedule, incoming, running);
    }
}

void dn_doubling_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    dn_schedule_copy(schedule, mine, result);
    scan_from(schedule, result, 0);
}

/* The data moves up one rank first. */
void dn_doubling_exscan(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    if (schedule->rank + 1 < schedule->size)
        dn_schedule_send(schedule, mine, schedule->rank + 1);
    if (schedule->rank == 0) {
        dn_schedule_wait(schedule);
        return;
    }
    dn_buffer moved = mine.base == result.base ? dn_schedule_scratch(schedule, mine) : result;
    dn_schedule_receive(schedule, moved, schedule->rank - 1);
    dn_schedule_wait(schedule);
    dn_schedule_copy(schedule, moved, result);
    scan_from(schedule, result, 1);
}
