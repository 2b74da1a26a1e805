/* A rank answers for a run of blocks that starts with its own. In a reduce-scatter that is at first all of
 * them, and in each round it hands the later half to the rank whose block starts that half. An allgather
 * plays the same rounds backwards. Cost: log p rounds for any p, and n bytes into and out of each rank. */
#include "coll/message/algorithms.h"
#include "coll/message/run.h"

static int length_after(const dn_plan *plan, int rounds)
{
    return ((plan->size - 1) >> rounds) + 1;
}

/* A run like another, in scratch space. The first call must be for the longest. */
static dn_block_run scratch_run(dn_plan *plan, dn_block_run like, dn_buffer *space)
{
    if (!space->type) {
        dn_buffer whole = dn_join(like.parts, like.count);
        *space = dn_plan_scratch(plan, whole);
    }
    dn_cut(*space, like.parts, like.count);
    return like;
}

void dn_halving_reduce_scatter(dn_plan *plan, const dn_buffer *blocks, const dn_buffer *sums)
{
    dn_buffer space = {0};
    for (int round = 0; length_after(plan, round) > 1; round++) {
        int kept = length_after(plan, round + 1), moved = length_after(plan, round) - kept;
        int next = dn_plan_ahead(plan, kept);
        dn_block_run total = dn_plan_blocks(plan, sums, plan->rank, moved);

        /* While the sums are still empty, the other operand arrives straight in them. */
        bool is_first = round == 0 && !dn_same_place(blocks, sums);
        dn_block_run operand =
            is_first ? dn_plan_blocks(plan, blocks, plan->rank, moved) : scratch_run(plan, total, &space);
        dn_plan_receive_run(plan, is_first ? total : operand, dn_plan_ahead(plan, -kept));
        dn_plan_send_run(plan, dn_plan_blocks(plan, is_first ? blocks : sums, next, moved), next);
        if (is_first && kept > moved)
            dn_plan_copy(plan, blocks[dn_plan_ahead(plan, moved)], sums[dn_plan_ahead(plan, moved)]);
        dn_plan_wait(plan);
        for (int i = 0; i < total.count; i++)
            dn_plan_reduce(plan, operand.parts[i], total.parts[i]);
    }
}

void dn_doubling_allgather(dn_plan *plan, const dn_buffer *blocks, int has_all)
{
    int rounds = 0;
    while (length_after(plan, rounds) > 1)
        rounds++;
    for (; rounds > 0; rounds--) {
        int held = length_after(plan, rounds), moved = length_after(plan, rounds - 1) - held;
        int next = dn_plan_ahead(plan, held), previous = dn_plan_ahead(plan, -held);
        if (plan->rank != has_all)
            dn_plan_receive_run(plan, dn_plan_blocks(plan, blocks, next, moved), next);
        if (previous != has_all)
            dn_plan_send_run(plan, dn_plan_blocks(plan, blocks, plan->rank, moved), previous);
        dn_plan_wait(plan);
    }
}
