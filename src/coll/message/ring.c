/* Blocks travel round a ring, each rank handing on the one that it has just received.
 * Cost: p - 1 rounds, and n bytes into and out of each rank, which is the least possible. */
#include "coll/message/algorithms.h"

void dn_ring_allgather(dn_plan *plan, const dn_buffer *blocks)
{
    for (int round = 1; round < plan->size; round++) {
        dn_plan_receive(plan, blocks[dn_plan_ahead(plan, -round)], dn_plan_ahead(plan, -1));
        dn_plan_send(plan, blocks[dn_plan_ahead(plan, 1 - round)], dn_plan_ahead(plan, 1));
        dn_plan_wait(plan);
    }
}

/* A block starts just past its owner, and gathers a contribution at each stop on the way home. Partial
 * results take turns in two spaces, and the last is made where it belongs unless an operand lies there. */
void dn_ring_reduce_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer result)
{
    bool in_place = result.base == blocks[0].base || result.base == blocks[plan->rank].base;
    dn_buffer largest = dn_largest_block(blocks, plan->size), spaces[2] = {{0}, {0}};
    dn_buffer partial = blocks[dn_plan_ahead(plan, -1)];
    for (int round = 1; round < plan->size; round++) {
        dn_buffer mine = blocks[dn_plan_ahead(plan, -round - 1)], *space = &spaces[round % 2];
        if (round == plan->size - 1 && !in_place)
            *space = result;
        else if (!space->type)
            *space = dn_plan_scratch(plan, largest);
        dn_buffer incoming = dn_slice(*space, 0, mine.count);
        dn_plan_receive(plan, incoming, dn_plan_ahead(plan, -1));
        dn_plan_send(plan, partial, dn_plan_ahead(plan, 1));
        dn_plan_wait(plan);
        dn_plan_reduce(plan, mine, incoming);
        partial = incoming;
    }
    dn_plan_copy(plan, partial, result);
}

void dn_ring_allreduce(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    const dn_buffer *results = dn_plan_cut_evenly(plan, result, plan->size);
    dn_ring_reduce_scatter(plan, dn_plan_cut_evenly(plan, mine, plan->size), results[plan->rank]);
    dn_ring_allgather(plan, results);
}
