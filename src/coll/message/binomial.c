/* Broadcast, gather and scatter along a binomial tree. Cost: log p rounds; a broadcast moves n bytes in
 * each, and the other two move n bytes in all through the root.
 *
 * Ranks are numbered from the root. The one at position v heads those from v up to v + span, where span
 * is v's lowest set bit, and its children are at v + span/2, v + span/4, ... v + 1. */
#include "coll/message/algorithms.h"
#include "coll/message/run.h"

typedef struct {
    int span;
    int members; /* of the subtree, which the end of the group may cut short */
} subtree;

static subtree my_subtree(const dn_plan *plan, int root)
{
    int position = dn_plan_ahead(plan, -root), span = 1;
    while (span < plan->size && !(position & span))
        span *= 2;
    return (subtree){span, dn_min(span, plan->size - position)};
}

/* The blocks of the subtree of the child that is `distance` ahead. */
static dn_block_run share_of_child(const dn_plan *plan, const dn_buffer *blocks, subtree tree, int distance)
{
    return dn_plan_blocks(plan, blocks, dn_plan_ahead(plan, distance),
                          dn_min(distance, tree.members - distance));
}

void dn_binomial_bcast(dn_plan *plan, dn_buffer data, int root)
{
    subtree tree = my_subtree(plan, root);
    if (plan->rank != root) {
        dn_plan_receive(plan, data, dn_plan_ahead(plan, -tree.span));
        dn_plan_wait(plan);
    }
    for (int child = tree.span / 2; child > 0; child /= 2)
        if (child < tree.members)
            dn_plan_send(plan, data, dn_plan_ahead(plan, child));
    dn_plan_wait(plan);
}

void dn_binomial_gather(dn_plan *plan, const dn_buffer *blocks, int root)
{
    subtree tree = my_subtree(plan, root);
    for (int child = 1; child < tree.members; child *= 2)
        dn_plan_receive_run(plan, share_of_child(plan, blocks, tree, child), dn_plan_ahead(plan, child));
    dn_plan_wait(plan);
    if (plan->rank != root)
        dn_plan_send_run(plan, dn_plan_blocks(plan, blocks, plan->rank, tree.members),
                         dn_plan_ahead(plan, -tree.span));
    dn_plan_wait(plan);
}

void dn_binomial_scatter(dn_plan *plan, const dn_buffer *blocks, int root)
{
    subtree tree = my_subtree(plan, root);
    if (plan->rank != root)
        dn_plan_receive_run(plan, dn_plan_blocks(plan, blocks, plan->rank, tree.members),
                            dn_plan_ahead(plan, -tree.span));
    dn_plan_wait(plan);
    for (int child = tree.span / 2; child > 0; child /= 2)
        if (child < tree.members)
            dn_plan_send_run(plan, share_of_child(plan, blocks, tree, child), dn_plan_ahead(plan, child));
    dn_plan_wait(plan);
}
