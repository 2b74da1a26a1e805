/* Neighbouring runs of ranks merge in pairs, so rank order is kept. A run's result is held by the root if
 * it is in the run, and otherwise by the run's first rank. Cost: log p rounds of n bytes. */
#include "coll/message/algorithms.h"
#include "coll/message/partial.h"

static int holder(int first, int length, int root)
{
    return root >= first && root - first < length ? root : first;
}

void dn_binomial_reduce(dn_plan *plan, dn_buffer mine, dn_buffer result, int root)
{
    dn_partial partial = dn_partial_start(mine);
    for (int length = 1; length < plan->size; length *= 2) {
        int other_run = (plan->rank & -length) ^ length;
        if (other_run >= plan->size)
            continue;
        int peer = holder(other_run, length, root);
        if (holder(plan->rank & -(2 * length), 2 * length, root) == peer) {
            dn_plan_send(plan, partial.value, peer);
            dn_plan_wait(plan);
            return;
        }
        dn_partial_merge(plan, &partial, peer);
    }
    dn_plan_copy(plan, partial.value, result);
}
