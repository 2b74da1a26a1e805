/* In place: in round k, the two ranks whose sum is k (modulo p) swap their blocks.
 * Cost: p rounds, n bytes, a copy of n bytes, and room for one block. */
#include "coll/algorithms/algorithms.h"

void dn_swapping_alltoall(dn_schedule *schedule, const dn_row *blocks)
{
    dn_buffer space = dn_schedule_bytes(schedule, dn_largest_block(blocks, schedule->size));
    for (int round = 0; round < schedule->size; round++) {
        int peer = (round + schedule->size - schedule->rank) % schedule->size;
        if (peer == schedule->rank)
            continue;
        dn_buffer block = dn_row_block(blocks, peer), outgoing = dn_slice(space, 0, dn_size_of(block));
        dn_schedule_copy(schedule, block, outgoing);
        dn_schedule_receive(schedule, block, peer);
        dn_schedule_send(schedule, outgoing, peer);
        dn_schedule_wait(schedule);
    }
}
