/* Recursive doubling: in round k, ranks that differ in bit k swap their partial results, and both compute
 * the same expression. If p is not a power of two, the first ranks pair up beforehand, and the odd one of
 * each pair stands for both. Cost: log p rounds of n bytes, and two more for the pairs. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/partial.h"

void dn_doubling_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    int players = 1;
    while (players <= schedule->size / 2)
        players *= 2;
    int pairs = schedule->size - players;
    bool paired = schedule->rank < 2 * pairs;

    if (paired && schedule->rank % 2 == 0) {
        dn_schedule_send(schedule, mine, schedule->rank + 1);
        dn_schedule_wait(schedule);
        dn_schedule_receive(schedule, result, schedule->rank + 1);
        dn_schedule_wait(schedule);
        return;
    }

    dn_partial partial = dn_partial_start(mine);
    if (paired)
        dn_partial_merge(schedule, &partial, schedule->rank - 1);
    int player = paired ? schedule->rank / 2 : schedule->rank - pairs;
    for (int bit = 1; bit < players; bit *= 2) {
        int other = player ^ bit, peer = other < pairs ? 2 * other + 1 : other + pairs;
        dn_schedule_send(schedule, partial.value, peer);
        dn_partial_merge(schedule, &partial, peer);
    }
    if (paired)
        dn_schedule_send(schedule, partial.value, schedule->rank - 1);
    dn_schedule_copy(schedule, partial.value, result);
    dn_schedule_wait(schedule);
}
