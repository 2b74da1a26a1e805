/* Each rank packs the blocks in the order that starts with its own. In round k it has 2^k of them, and
 * gets as many again from the rank 2^k ahead. Cost: log p rounds, n bytes, and a copy of n bytes. */
#include "coll/message/algorithms.h"

void dn_bruck_allgather(dn_plan *plan, const dn_buffer *blocks)
{
    int size = plan->size;
    dn_count *offsets = dn_plan_allocate(plan, ((size_t)size + 1) * sizeof *offsets);
    offsets[0] = 0;
    for (int i = 0; i < size; i++)
        offsets[i + 1] = offsets[i] + dn_size_of(blocks[dn_plan_ahead(plan, i)]);
    dn_buffer packed = dn_plan_bytes(plan, offsets[size]);

    dn_plan_copy(plan, blocks[plan->rank], packed);
    for (int have = 1; have < size; have *= 2) {
        int more = dn_min(have, size - have);
        dn_buffer incoming = dn_slice(packed, offsets[have], offsets[have + more] - offsets[have]);
        dn_plan_receive(plan, incoming, dn_plan_ahead(plan, have));
        dn_plan_send(plan, dn_slice(packed, 0, offsets[more]), dn_plan_ahead(plan, -have));
        dn_plan_wait(plan);
    }
    for (int i = 1; i < size; i++) {
        dn_buffer block = dn_slice(packed, offsets[i], offsets[i + 1] - offsets[i]);
        dn_plan_copy(plan, block, blocks[dn_plan_ahead(plan, i)]);
    }
}
