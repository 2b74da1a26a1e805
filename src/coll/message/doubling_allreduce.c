/* Recursive doubling: in round k, ranks that differ in bit k swap their partial results, and both compute
 * the same expression. If p is not a power of two, the first ranks pair up beforehand, and the odd one of
 * each pair stands for both. Cost: log p rounds of n bytes, and two more for the pairs. */
#include "coll/message/algorithms.h"
#include "coll/message/partial.h"

void dn_doubling_allreduce(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    int players = 1;
    while (players <= plan->size / 2)
        players *= 2;
    int pairs = plan->size - players;
    bool paired = plan->rank < 2 * pairs;

    if (paired && plan->rank % 2 == 0) {
        dn_plan_send(plan, mine, plan->rank + 1);
        dn_plan_wait(plan);
        dn_plan_receive(plan, result, plan->rank + 1);
        dn_plan_wait(plan);
        return;
    }

    dn_partial partial = dn_partial_start(mine);
    if (paired)
        dn_partial_merge(plan, &partial, plan->rank - 1);
    int player = paired ? plan->rank / 2 : plan->rank - pairs;
    for (int bit = 1; bit < players; bit *= 2) {
        int other = player ^ bit, peer = other < pairs ? 2 * other + 1 : other + pairs;
        dn_plan_send(plan, partial.value, peer);
        dn_partial_merge(plan, &partial, peer);
    }
    if (paired)
        dn_plan_send(plan, partial.value, plan->rank - 1);
    dn_plan_copy(plan, partial.value, result);
    dn_plan_wait(plan);
}
