/* Neighbouring runs of ranks merge in pairs, so rank order is kept. A run's result is held by the root if
 * it is in the run, and otherwise by the run's first rank. Cost: log p rounds of n bytes. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/partial.h"

static int holder(int first, int length, int root)
{
    return root >= first && root - first < length ? root : first;
}

void dn_binomial_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    dn_partial partial = dn_partial_start(mine);
    for (int length = 1; length < schedule->size; length *= 2) {
        int other_run = (schedule->rank & -length) ^ length;
        if (other_run >= schedule->size)
            continue;
        int peer = holder(other_run, length, root);
        if (holder(schedule->rank & -(2 * length), 2 * length, root) == peer) {
            dn_schedule_send(schedule, partial.value, peer);
            dn_schedule_wait(schedule);
            return;
        }
        dn_partial_merge(schedule, &partial, peer);
    }
    dn_schedule_copy(schedule, partial.value, result);
}
