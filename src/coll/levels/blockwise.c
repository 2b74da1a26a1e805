/* The two-level collectives in which each rank has a block. On the leaders, the blocks lie end to end in the
 * order of the nodes, so that a node's blocks cross the network as one. */
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/levels/node.h"

typedef struct {
    dn_buffer whole;
    const dn_buffer *by_rank; /* in the order of the placement's `by_node` */
    const dn_buffer *by_node; /* the same memory */
    const dn_buffer *local;   /* within `by_rank` */
} arrangement;

/* Cuts `whole` into parts of the counts that `parts` has. */
static arrangement arrange(dn_schedule *schedule, dn_buffer whole, dn_buffer *parts)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    const int *starts = placement->starts;
    dn_cut(whole, parts, schedule->comm->size);
    dn_buffer *by_node = dn_schedule_repeat(schedule, whole, placement->leaders.size);
    for (int node = 0; node < placement->leaders.size; node++)
        by_node[node] = dn_join(parts + starts[node], starts[node + 1] - starts[node]);
    return (arrangement){whole, parts, by_node, parts + starts[placement->leaders.rank]};
}

static void copy_in(dn_schedule *schedule, const dn_buffer *blocks, arrangement to)
{
    for (int i = 0; i < schedule->comm->size; i++)
        dn_schedule_copy(schedule, blocks[dn_schedule_placement(schedule)->by_node[i]], to.by_rank[i]);
}

static void copy_out(dn_schedule *schedule, arrangement from, const dn_buffer *blocks)
{
    for (int i = 0; i < schedule->comm->size; i++)
        dn_schedule_copy(schedule, from.by_rank[i], blocks[dn_schedule_placement(schedule)->by_node[i]]);
}

/* ---- gather and scatter ---- */

/* Only the leaders and the root need one. */
static arrangement arrange_alike(dn_schedule *schedule, dn_count block, int root)
{
    schedule->takes_short_blocks = false;
    if (schedule->comm->rank != root && !dn_schedule_leads(schedule))
        return (arrangement){0};
    int ranks = schedule->comm->size;
    return arrange(schedule, dn_schedule_bytes(schedule, ranks * block),
                   dn_schedule_repeat(schedule, dn_bytes(NULL, (size_t)block), ranks));
}

void dn_two_level_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    int destination = placement->node_of[root];
    arrangement packed =
        arrange_alike(schedule, blocks ? dn_gathered_size(mine, blocks[0]) : dn_size_of(mine), root);
    dn_node_gather(schedule, mine, packed.local);
    if (dn_schedule_leads(schedule))
        dn_binomial_gather(schedule, packed.by_node, destination);
    dn_node_pass(schedule, packed.whole, placement->leaders.ranks[destination], root);
    if (blocks)
        copy_out(schedule, packed, blocks);
}

void dn_two_level_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine, int root)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    int source = placement->node_of[root];
    arrangement packed = arrange_alike(schedule, dn_size_of(blocks ? blocks[0] : mine), root);
    if (blocks) {
        copy_in(schedule, blocks, packed);
        /* In place, the root's block must not be written, not even with the same bytes. */
        if (dn_same_place(&mine, &blocks[root]))
            mine = dn_schedule_bytes(schedule, dn_size_of(mine));
    }
    dn_node_pass(schedule, packed.whole, root, placement->leaders.ranks[source]);
    if (dn_schedule_leads(schedule))
        dn_binomial_scatter(schedule, packed.by_node, source);
    dn_node_scatter(schedule, packed.local, mine);
}

/* ---- allgather ---- */

static bool lie_end_to_end(const dn_buffer *blocks, int count)
{
    for (int i = 0; i < count; i++)
        if (!dn_buffer_is_contiguous(&blocks[i]) ||
            (i > 0 && dn_buffer_start(&blocks[i]) !=
                          dn_displace(dn_buffer_start(&blocks[i - 1]), dn_size_of(blocks[i - 1]))))
            return false;
    return true;
}

void dn_two_level_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks)
{
    const dn_placement *placement = dn_schedule_placement(schedule);
    int ranks = schedule->size;
    if (placement->leaders.size == ranks) {
        dn_schedule_copy(schedule, mine, blocks[schedule->rank]);
        dn_network_allgather(schedule, blocks);
        return;
    }

    dn_buffer *parts = dn_schedule_repeat(schedule, mine, ranks);
    for (int i = 0; i < ranks; i++)
        parts[i].count = dn_size_of(blocks[placement->by_node[i]]);
    dn_count total = dn_total_size(blocks, ranks);
    bool is_arranged = placement->keeps_order && lie_end_to_end(blocks, ranks);
    arrangement packed = arrange(schedule,
                                 is_arranged ? dn_bytes(dn_buffer_start(blocks), (size_t)total)
                                             : dn_schedule_bytes(schedule, total),
                                 parts);
    if (is_arranged && dn_same_place(&mine, &blocks[schedule->rank]))
        mine = packed.by_rank[schedule->rank];

    dn_node_gather(schedule, mine, packed.local);
    if (dn_schedule_leads(schedule))
        dn_network_allgather(schedule, packed.by_node);
    dn_node_bcast(schedule, packed.whole, dn_schedule_leader(schedule));
    if (!is_arranged)
        copy_out(schedule, packed, blocks);
}

/* ---- reduce-scatter ---- */

static arrangement arrange_shares(dn_schedule *schedule, dn_buffer whole, const dn_buffer *shares)
{
    dn_buffer *parts = dn_schedule_repeat(schedule, whole, schedule->comm->size);
    for (int i = 0; i < schedule->comm->size; i++)
        parts[i].count = shares[dn_schedule_placement(schedule)->by_node[i]].count;
    return arrange(schedule, whole, parts);
}

/* Data that is in rank order, in the order of the nodes. */
static arrangement rearrange(dn_schedule *schedule, dn_buffer whole, dn_buffer *shares)
{
    if (dn_schedule_placement(schedule)->keeps_order)
        return arrange_shares(schedule, whole, shares);
    arrangement copy = arrange_shares(schedule, dn_schedule_scratch(schedule, whole), shares);
    copy_in(schedule, dn_cut(whole, shares, schedule->comm->size), copy);
    return copy;
}

void dn_two_level_reduce_scatter(dn_schedule *schedule, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    dn_buffer total = dn_node_reduce(schedule, mine, (dn_buffer){0});
    arrangement sums = {0};
    if (dn_schedule_leads(schedule)) {
        arrangement operands = rearrange(schedule, total, shares);
        bool is_users = dn_same_place(&operands.whole, &mine);
        sums = is_users ? arrange_shares(schedule, dn_schedule_scratch(schedule, mine), shares) : operands;
        dn_halving_reduce_scatter(schedule, operands.by_node, sums.by_node);
    }
    dn_node_scatter(schedule, sums.local, result);
}

void dn_two_level_scatter_shares(dn_schedule *schedule, dn_buffer whole, dn_buffer *shares, dn_buffer result)
{
    arrangement all = {0};
    dn_schedule_among(schedule, &dn_schedule_placement(schedule)->leaders);
    if (dn_schedule_leads(schedule)) {
        all = schedule->rank == 0 ? rearrange(schedule, whole, shares)
                                  : arrange_shares(schedule, dn_schedule_scratch(schedule, whole), shares);
        dn_binomial_scatter(schedule, all.by_node, 0);
    }
    dn_node_scatter(schedule, all.local, result);
}
