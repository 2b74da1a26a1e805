/* In place: in round k, the two ranks whose sum is k (modulo p) swap their blocks.
 * Cost: p rounds, n bytes, a copy of n bytes, and room for one block. */
#include "coll/message/algorithms.h"

void dn_swapping_alltoall(dn_plan *plan, const dn_buffer *blocks)
{
    dn_buffer space = dn_plan_bytes(plan, dn_size_of(dn_largest_block(blocks, plan->size)));
    for (int round = 0; round < plan->size; round++) {
        int peer = (round + plan->size - plan->rank) % plan->size;
        if (peer == plan->rank)
            continue;
        dn_buffer outgoing = dn_slice(space, 0, dn_size_of(blocks[peer]));
        dn_plan_copy(plan, blocks[peer], outgoing);
        dn_plan_receive(plan, blocks[peer], peer);
        dn_plan_send(plan, outgoing, peer);
        dn_plan_wait(plan);
    }
}
