/* Blocks travel round a ring, each rank handing on the one that it has just received.
 * Cost: p - 1 rounds, and n bytes into and out of each rank, which is the least possible. */
#include "coll/algorithms/algorithms.h"

static dn_buffer block_behind(const dn_schedule *schedule, const dn_slices *blocks, int distance)
{
    return dn_span(blocks, dn_schedule_ahead(schedule, -distance), 1);
}

void dn_ring_allgather(dn_schedule *schedule, const dn_slices *blocks)
{
    for (int round = 1; round < schedule->size; round++) {
        dn_schedule_receive(schedule, block_behind(schedule, blocks, round), dn_schedule_ahead(schedule, -1));
        dn_schedule_send(schedule, block_behind(schedule, blocks, round - 1), dn_schedule_ahead(schedule, 1));
        dn_schedule_wait(schedule);
    }
}

/* A block starts just past its owner, and gathers a contribution at each stop on the way home. Partial
 * results take turns in two spaces, and the last is made where it belongs unless an operand lies there. */
void dn_ring_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    dn_slices blocks = dn_cut_evenly(mine, schedule->size), sums = dn_cut_like(blocks, result);
    dn_buffer own_sum = block_behind(schedule, &sums, 0), partial = block_behind(schedule, &blocks, 1);
    dn_buffer spaces[2] = {{0}, {0}};
    for (int round = 1; round < schedule->size; round++) {
        dn_buffer operand = block_behind(schedule, &blocks, round + 1), *space = &spaces[round % 2];
        if (round == schedule->size - 1 && !dn_same_place(&mine, &result))
            *space = own_sum;
        else if (!space->type)
            *space = dn_schedule_scratch(schedule, dn_span(&blocks, 0, 1)); /* the largest */
        dn_buffer incoming = dn_slice(*space, 0, operand.count);
        dn_schedule_receive(schedule, incoming, dn_schedule_ahead(schedule, -1));
        dn_schedule_send(schedule, partial, dn_schedule_ahead(schedule, 1));
        dn_schedule_wait(schedule);
        dn_schedule_reduce(schedule, operand, incoming);
        partial = incoming;
    }
    dn_schedule_copy(schedule, partial, own_sum);
    dn_ring_allgather(schedule, &sums);
}
