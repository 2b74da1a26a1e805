/* The two-level collectives in which each rank has a block. On the leaders, the blocks lie end to end in the
 * order of the machines, so that a machine's blocks cross the network as one. */
#include "coll/levels/levels.h"
#include "coll/levels/machine.h"
#include "coll/message/algorithms.h"

typedef struct {
    dn_buffer whole;
    const dn_buffer *by_rank;    /* in the order of the placement's `by_machine` */
    const dn_buffer *by_machine; /* the same memory */
    const dn_buffer *local;      /* within `by_rank` */
} arrangement;

/* Cuts `whole` into parts of the counts that `parts` has. */
static arrangement arrange(dn_plan *plan, dn_buffer whole, dn_buffer *parts)
{
    const dn_placement *placement = dn_plan_placement(plan);
    const int *starts = placement->starts;
    dn_cut(whole, parts, plan->comm->size);
    dn_buffer *by_machine = dn_plan_repeat(plan, whole, placement->leaders.size);
    for (int machine = 0; machine < placement->leaders.size; machine++)
        by_machine[machine] = dn_join(parts + starts[machine], starts[machine + 1] - starts[machine]);
    return (arrangement){whole, parts, by_machine, parts + starts[placement->leaders.rank]};
}

static void copy_in(dn_plan *plan, const dn_buffer *blocks, arrangement to)
{
    for (int i = 0; i < plan->comm->size; i++)
        dn_plan_copy(plan, blocks[dn_plan_placement(plan)->by_machine[i]], to.by_rank[i]);
}

static void copy_out(dn_plan *plan, arrangement from, const dn_buffer *blocks)
{
    for (int i = 0; i < plan->comm->size; i++)
        dn_plan_copy(plan, from.by_rank[i], blocks[dn_plan_placement(plan)->by_machine[i]]);
}

/* ---- gather and scatter ---- */

/* Only the leaders and the root need one. */
static arrangement arrange_alike(dn_plan *plan, dn_count block, int root)
{
    plan->takes_short_blocks = false;
    if (plan->comm->rank != root && !dn_plan_leads(plan))
        return (arrangement){0};
    int ranks = plan->comm->size;
    return arrange(plan, dn_plan_bytes(plan, ranks * block),
                   dn_plan_repeat(plan, dn_bytes(NULL, (size_t)block), ranks));
}

void dn_two_level_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root)
{
    const dn_placement *placement = dn_plan_placement(plan);
    int destination = placement->machine_of[root];
    arrangement packed =
        arrange_alike(plan, blocks ? dn_gathered_size(mine, blocks[0]) : dn_size_of(mine), root);
    dn_machine_gather(plan, mine, packed.local);
    if (dn_plan_leads(plan))
        dn_binomial_gather(plan, packed.by_machine, destination);
    dn_machine_pass(plan, packed.whole, placement->leaders.ranks[destination], root);
    if (blocks)
        copy_out(plan, packed, blocks);
}

void dn_two_level_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root)
{
    const dn_placement *placement = dn_plan_placement(plan);
    int source = placement->machine_of[root];
    arrangement packed = arrange_alike(plan, dn_size_of(blocks ? blocks[0] : mine), root);
    if (blocks) {
        copy_in(plan, blocks, packed);
        /* In place, the root's block must not be written, not even with the same bytes. */
        if (dn_same_place(&mine, &blocks[root]))
            mine = dn_plan_bytes(plan, dn_size_of(mine));
    }
    dn_machine_pass(plan, packed.whole, root, placement->leaders.ranks[source]);
    if (dn_plan_leads(plan))
        dn_binomial_scatter(plan, packed.by_machine, source);
    dn_machine_scatter(plan, packed.local, mine);
}

/* ---- allgather ---- */

static bool lie_end_to_end(const dn_buffer *blocks, int count)
{
    for (int i = 0; i < count; i++)
        if (!dn_buffer_is_dense(&blocks[i]) ||
            (i > 0 && dn_buffer_start(&blocks[i]) !=
                          dn_displace(dn_buffer_start(&blocks[i - 1]), dn_size_of(blocks[i - 1]))))
            return false;
    return true;
}

void dn_two_level_allgather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks)
{
    const dn_placement *placement = dn_plan_placement(plan);
    int ranks = plan->size;
    if (placement->leaders.size == ranks) {
        dn_plan_copy(plan, mine, blocks[plan->rank]);
        dn_network_allgather(plan, blocks);
        return;
    }

    dn_buffer *parts = dn_plan_repeat(plan, mine, ranks);
    for (int i = 0; i < ranks; i++)
        parts[i].count = dn_size_of(blocks[placement->by_machine[i]]);
    dn_count total = dn_total_size(blocks, ranks);
    bool is_arranged = placement->keeps_order && lie_end_to_end(blocks, ranks);
    arrangement packed = arrange(
        plan, is_arranged ? dn_bytes(dn_buffer_start(blocks), (size_t)total) : dn_plan_bytes(plan, total),
        parts);
    if (is_arranged && dn_same_place(&mine, &blocks[plan->rank]))
        mine = packed.by_rank[plan->rank];

    dn_machine_gather(plan, mine, packed.local);
    if (dn_plan_leads(plan))
        dn_network_allgather(plan, packed.by_machine);
    dn_machine_bcast(plan, packed.whole, dn_plan_leader(plan));
    if (!is_arranged)
        copy_out(plan, packed, blocks);
}

/* ---- reduce-scatter ---- */

static arrangement arrange_shares(dn_plan *plan, dn_buffer whole, const dn_buffer *shares)
{
    dn_buffer *parts = dn_plan_repeat(plan, whole, plan->comm->size);
    for (int i = 0; i < plan->comm->size; i++)
        parts[i].count = shares[dn_plan_placement(plan)->by_machine[i]].count;
    return arrange(plan, whole, parts);
}

/* Data that is in rank order, in the order of the machines. */
static arrangement rearrange(dn_plan *plan, dn_buffer whole, dn_buffer *shares)
{
    if (dn_plan_placement(plan)->keeps_order)
        return arrange_shares(plan, whole, shares);
    arrangement copy = arrange_shares(plan, dn_plan_scratch(plan, whole), shares);
    copy_in(plan, dn_cut(whole, shares, plan->comm->size), copy);
    return copy;
}

void dn_two_level_reduce_scatter(dn_plan *plan, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    dn_buffer total = dn_machine_reduce(plan, mine, (dn_buffer){0});
    arrangement sums = {0};
    if (dn_plan_leads(plan)) {
        arrangement operands = rearrange(plan, total, shares);
        bool is_users = dn_same_place(&operands.whole, &mine);
        sums = is_users ? arrange_shares(plan, dn_plan_scratch(plan, mine), shares) : operands;
        dn_halving_reduce_scatter(plan, operands.by_machine, sums.by_machine);
    }
    dn_machine_scatter(plan, sums.local, result);
}

void dn_two_level_scatter_shares(dn_plan *plan, dn_buffer whole, dn_buffer *shares, dn_buffer result)
{
    arrangement all = {0};
    dn_plan_among(plan, &dn_plan_placement(plan)->leaders);
    if (dn_plan_leads(plan)) {
        all = plan->rank == 0 ? rearrange(plan, whole, shares)
                              : arrange_shares(plan, dn_plan_scratch(plan, whole), shares);
        dn_binomial_scatter(plan, all.by_machine, 0);
    }
    dn_machine_scatter(plan, all.local, result);
}
