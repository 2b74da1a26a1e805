/* Broadcast, gather and scatter along a binomial tree. Cost: log p rounds; a broadcast moves n bytes in
 * each, and the other two move n bytes in all through the root.
 *
 * Ranks are numbered from the root. The one at position v heads those from v up to v + span, where span
 * is v's lowest set bit, and its children are at v + span/2, v + span/4, ... v + 1. */
#include "coll/message/algorithms.h"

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

/* The bytes of a child's subtree within those of its parent's. */
static dn_buffer share_of_child(dn_buffer packed, subtree tree, int child)
{
    dn_count block = packed.count / tree.members;
    return dn_slice(packed, child * block, dn_min(child, tree.members - child) * block);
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

void dn_binomial_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root)
{
    subtree tree = my_subtree(plan, root);
    dn_count block = dn_size_of(plan->rank == root ? blocks[root] : mine);
    dn_buffer packed = dn_plan_bytes(plan, tree.members * block);

    for (int child = 1; child < tree.members; child *= 2)
        dn_plan_receive(plan, share_of_child(packed, tree, child), dn_plan_ahead(plan, child));
    dn_plan_copy(plan, mine, plan->rank == root ? blocks[root] : dn_slice(packed, 0, block));
    dn_plan_wait(plan);

    if (plan->rank == root) {
        for (int i = 1; i < plan->size; i++)
            dn_plan_copy(plan, dn_slice(packed, i * block, block), blocks[dn_plan_ahead(plan, i)]);
    } else {
        dn_plan_send(plan, packed, dn_plan_ahead(plan, -tree.span));
        dn_plan_wait(plan);
    }
}

void dn_binomial_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root)
{
    subtree tree = my_subtree(plan, root);
    dn_count block = dn_size_of(plan->rank == root ? blocks[root] : mine);
    dn_buffer packed = dn_plan_bytes(plan, tree.members * block);

    if (plan->rank == root) {
        for (int i = 1; i < plan->size; i++)
            dn_plan_copy(plan, blocks[dn_plan_ahead(plan, i)], dn_slice(packed, i * block, block));
    } else {
        dn_plan_receive(plan, packed, dn_plan_ahead(plan, -tree.span));
        dn_plan_wait(plan);
    }

    for (int child = tree.span / 2; child > 0; child /= 2)
        if (child < tree.members)
            dn_plan_send(plan, share_of_child(packed, tree, child), dn_plan_ahead(plan, child));
    dn_plan_copy(plan, plan->rank == root ? blocks[root] : dn_slice(packed, 0, block), mine);
    dn_plan_wait(plan);
}
