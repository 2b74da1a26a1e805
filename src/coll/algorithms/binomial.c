/* Broadcast, gather and scatter along a binomial tree. Cost: log p rounds; a broadcast moves n bytes in
 * each, and the other two move n bytes in all through the root.
 *
 * Ranks are numbered from the root. The one at position v heads those from v up to v + span, where span
 * is v's lowest set bit, and its children are at v + span/2, v + span/4, ... v + 1. */
#include "coll/algorithms/algorithms.h"
#include "coll/algorithms/run.h"

typedef struct {
    int span;
    int members; /* of the subtree, which the end of the group may cut short */
} subtree;

static subtree my_subtree(const dn_schedule *schedule, int root)
{
    int position = dn_schedule_ahead(schedule, -root), span = 1;
    while (span < schedule->size && !(position & span))
        span *= 2;
    return (subtree){span, dn_min(span, schedule->size - position)};
}

/* The blocks of the subtree of the child that is `distance` ahead. */
static dn_block_run share_of_child(const dn_schedule *schedule, const dn_slices *blocks, subtree tree,
                                   int distance)
{
    return dn_schedule_blocks(schedule, blocks, dn_schedule_ahead(schedule, distance),
                              dn_min(distance, tree.members - distance));
}

void dn_binomial_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    subtree tree = my_subtree(schedule, root);
    if (schedule->rank != root) {
        dn_schedule_receive(schedule, data, dn_schedule_ahead(schedule, -tree.span));
        dn_schedule_wait(schedule);
    }
    for (int child = tree.span / 2; child > 0; child /= 2)
        if (child < tree.members)
            dn_schedule_send(schedule, data, dn_schedule_ahead(schedule, child));
    dn_schedule_wait(schedule);
}

void dn_binomial_gather(dn_schedule *schedule, const dn_slices *blocks, int root)
{
    subtree tree = my_subtree(schedule, root);
    for (int child = 1; child < tree.members; child *= 2)
        dn_schedule_receive_run(schedule, share_of_child(schedule, blocks, tree, child),
                                dn_schedule_ahead(schedule, child));
    dn_schedule_wait(schedule);
    if (schedule->rank != root)
        dn_schedule_send_run(schedule, dn_schedule_blocks(schedule, blocks, schedule->rank, tree.members),
                             dn_schedule_ahead(schedule, -tree.span));
    dn_schedule_wait(schedule);
}

void dn_binomial_scatter(dn_schedule *schedule, const dn_slices *blocks, int root)
{
    subtree tree = my_subtree(schedule, root);
    if (schedule->rank != root)
        dn_schedule_receive_run(schedule, dn_schedule_blocks(schedule, blocks, schedule->rank, tree.members),
                                dn_schedule_ahead(schedule, -tree.span));
    dn_schedule_wait(schedule);
    for (int child = tree.span / 2; child > 0; child /= 2)
        if (child < tree.members)
            dn_schedule_send_run(schedule, share_of_child(schedule, blocks, tree, child),
                                 dn_schedule_ahead(schedule, child));
    dn_schedule_wait(schedule);
}
