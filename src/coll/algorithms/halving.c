/* A rank answers for a run of blocks that starts with its own. In a reduce-scatter that is at first all of
 * them, and in each round it hands the later half to the rank whose block starts that half. An allgather
 * plays the same rounds backwards. Cost: log p rounds for any p, and n bytes into and out of each rank. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/run.h"

static int length_after(const dn_schedule *schedule, int rounds)
{
    return ((schedule->size - 1) >> rounds) + 1;
}

/* A run like another, in scratch space. The first call must be for the longest. */
static dn_block_run scratch_run(dn_schedule *schedule, dn_block_run like, dn_buffer *space)
{
    dn_count first = like.parts[0].count, second = like.count > 1 ? like.parts[1].count : 0;
    if (!space->type)
        *space = dn_schedule_scratch(schedule, dn_slice(like.parts[0], 0, first + second));
    like.parts[0] = dn_slice(*space, 0, first);
    like.parts[1] = dn_slice(*space, first, second);
    return like;
}

void dn_halving_reduce_scatter(dn_schedule *schedule, const dn_slices *blocks, const dn_slices *sums)
{
    dn_buffer space = {0};
    for (int round = 0; length_after(schedule, round) > 1; round++) {
        int kept = length_after(schedule, round + 1), moved = length_after(schedule, round) - kept;
        int next = dn_schedule_ahead(schedule, kept);
        dn_block_run total = dn_schedule_blocks(schedule, sums, schedule->rank, moved);

        /* While the sums are still empty, the other operand arrives straight in them. */
        bool is_first = round == 0 && !dn_same_place(&blocks->whole, &sums->whole);
        dn_block_run operand = is_first ? dn_schedule_blocks(schedule, blocks, schedule->rank, moved)
                                        : scratch_run(schedule, total, &space);
        dn_schedule_receive_run(schedule, is_first ? total : operand, dn_schedule_ahead(schedule, -kept));
        dn_schedule_send_run(schedule, dn_schedule_blocks(schedule, is_first ? blocks : sums, next, moved),
                             next);
        if (is_first && kept > moved)
            dn_schedule_copy(schedule, dn_span(blocks, dn_schedule_ahead(schedule, moved), 1),
                             dn_span(sums, dn_schedule_ahead(schedule, moved), 1));
        dn_schedule_wait(schedule);
        for (int i = 0; i < total.count; i++)
            dn_schedule_reduce(schedule, operand.parts[i], total.parts[i]);
    }
}

void dn_doubling_allgather(dn_schedule *schedule, const dn_slices *blocks, int has_all)
{
    int rounds = 0;
    while (length_after(schedule, rounds) > 1)
        rounds++;
    for (; rounds > 0; rounds--) {
        int held = length_after(schedule, rounds), moved = length_after(schedule, rounds - 1) - held;
        int next = dn_schedule_ahead(schedule, held), previous = dn_schedule_ahead(schedule, -held);
        if (schedule->rank != has_all)
            dn_schedule_receive_run(schedule, dn_schedule_blocks(schedule, blocks, next, moved), next);
        if (previous != has_all)
            dn_schedule_send_run(schedule, dn_schedule_blocks(schedule, blocks, schedule->rank, moved),
                                 previous);
        dn_schedule_wait(schedule);
    }
}
