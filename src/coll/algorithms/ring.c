/* Blocks travel round a ring, each rank handing on the one that it has just received.
 * Cost: p - 1 rounds, and n bytes into and out of each rank, which is the least possible. */
#include "coll/algorithms/algorithms.h"

void dn_ring_allgather(dn_schedule *schedule, const dn_buffer *blocks)
{
    for (int round = 1; round < schedule->size; round++) {
        dn_schedule_receive(schedule, blocks[dn_schedule_ahead(schedule, -round)],
                            dn_schedule_ahead(schedule, -1));
        dn_schedule_send(schedule, blocks[dn_schedule_ahead(schedule, 1 - round)],
                         dn_schedule_ahead(schedule, 1));
        dn_schedule_wait(schedule);
    }
}

/* A block starts just past its owner, and gathers a contribution at each stop on the way home. Partial
 * results take turns in two spaces, and the last is made where it belongs unless an operand lies there. */
void dn_ring_reduce_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer result)
{
    bool in_place = result.base == blocks[0].base || result.base == blocks[schedule->rank].base;
    dn_buffer largest = dn_largest_block(blocks, schedule->size), spaces[2] = {{0}, {0}};
    dn_buffer partial = blocks[dn_schedule_ahead(schedule, -1)];
    for (int round = 1; round < schedule->size; round++) {
        dn_buffer mine = blocks[dn_schedule_ahead(schedule, -round - 1)], *space = &spaces[round % 2];
        if (round == schedule->size - 1 && !in_place)
            *space = result;
        else if (!space->type)
            *space = dn_schedule_scratch(schedule, largest);
        dn_buffer incoming = dn_slice(*space, 0, mine.count);
        dn_schedule_receive(schedule, incoming, dn_schedule_ahead(schedule, -1));
        dn_schedule_send(schedule, partial, dn_schedule_ahead(schedule, 1));
        dn_schedule_wait(schedule);
        dn_schedule_reduce(schedule, mine, incoming);
        partial = incoming;
    }
    dn_schedule_copy(schedule, partial, result);
}

void dn_ring_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    const dn_buffer *results = dn_schedule_cut_evenly(schedule, result, schedule->size);
    dn_ring_reduce_scatter(schedule, dn_schedule_cut_evenly(schedule, mine, schedule->size),
                           results[schedule->rank]);
    dn_ring_allgather(schedule, results);
}
