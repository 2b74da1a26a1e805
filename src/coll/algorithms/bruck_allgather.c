/* Each rank packs the blocks in the order that starts with its own. In round k it has 2^k of them, and
 * gets as many again from the rank 2^k ahead. Cost: log p rounds, n bytes, and a copy of n bytes. */
#include "coll/algorithms/algorithms.h"

void dn_bruck_allgather(dn_schedule *schedule, const dn_buffer *blocks)
{
    int size = schedule->size;
    dn_count *offsets = dn_schedule_allocate(schedule, ((size_t)size + 1) * sizeof *offsets);
    offsets[0] = 0;
    for (int i = 0; i < size; i++)
        offsets[i + 1] = offsets[i] + dn_size_of(blocks[dn_schedule_ahead(schedule, i)]);
    dn_buffer packed = dn_schedule_bytes(schedule, offsets[size]);

    dn_schedule_copy(schedule, blocks[schedule->rank], packed);
    for (int have = 1; have < size; have *= 2) {
        int more = dn_min(have, size - have);
        dn_buffer incoming = dn_slice(packed, offsets[have], offsets[have + more] - offsets[have]);
        dn_schedule_receive(schedule, incoming, dn_schedule_ahead(schedule, have));
        dn_schedule_send(schedule, dn_slice(packed, 0, offsets[more]), dn_schedule_ahead(schedule, -have));
        dn_schedule_wait(schedule);
    }
    for (int i = 1; i < size; i++) {
        dn_buffer block = dn_slice(packed, offsets[i], offsets[i + 1] - offsets[i]);
        dn_schedule_copy(schedule, block, blocks[dn_schedule_ahead(schedule, i)]);
    }
}
