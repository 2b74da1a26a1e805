#include "coll/choose.h"

#include "base/wait.h"
#include "coll/board/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/message/algorithms.h"

enum {
    KIB = 1024,

    /* On a board, a rank reads a cache line of every other in each round. Past this many ranks, log p
     * messages are cheaper for small data, unless every round costs context switches. */
    FLAT_RANKS = 16,
    SMALL_BLOCK = 256,
    /* When each rank has a core. Exchanging 256 KiB on Zen 3 takes 44 microseconds in pieces of 16 KiB, and
     * 31 from 64 KiB up: by the time that a slot is written again, it has left the reader's cache. Crowded
     * ranks use the largest pieces, for the fewest context switches. */
    BCAST_PIECE = 64 * KIB,
    PIECE = 128 * KIB,
    /* Slicing saves reading all of every rank's data, but costs a second round. These bound what a rank
     * reads in a flat reduction. */
    FLAT_READING = 8 * KIB,
    CROWDED_FLAT_READING = 64 * KIB,

    /* A ring takes p rounds, so each must carry enough to hide its latency. */
    RING_BLOCK = 8 * KIB,
    /* Below this many ranks, a tree saves too few messages to pay for its packing. */
    TREE_RANKS = 8,
    /* From this many ranks in a group, those of the other reach it through its first. */
    RELAY_RANKS = 12,
};

/* ---- on boards ---- */

static size_t piece_size(void)
{
    return dn_crowded ? DN_PIECE_LIMIT : PIECE;
}

static bool suits_board(const dn_team *team, size_t bytes)
{
    return team && (team->size <= FLAT_RANKS || dn_crowded || bytes > SMALL_BLOCK);
}

dn_board_method dn_choose_board_barrier(const dn_team *team)
{
    return (dn_board_method){.algorithm = suits_board(team, 0) ? dn_board_barrier : NULL};
}

dn_board_method dn_choose_board_bcast(const dn_team *team)
{
    return (dn_board_method){team ? dn_board_bcast : NULL, dn_crowded ? DN_PIECE_LIMIT : BCAST_PIECE};
}

dn_board_method dn_choose_board_allgather(const dn_team *team, size_t bytes)
{
    return (dn_board_method){suits_board(team, bytes) ? dn_board_allgather : NULL, piece_size()};
}

/* Every rank must hear from every other anyway, so the board suits any number of them. */
dn_board_method dn_choose_board_alltoall(const dn_team *team, size_t bytes)
{
    if (!team)
        return (dn_board_method){0};
    size_t others = (size_t)team->size - 1, piece = piece_size();
    if (bytes * others > piece)
        piece = dn_min(piece, DN_PIECE_LIMIT / others / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_board_method){dn_board_alltoall, piece};
}

/* Under a predefined operation, all ranks have the same predefined type. */
static bool suits_kernel(const dn_op *op, const dn_buffer *data)
{
    return op->predefined && dn_buffer_is_dense(data);
}

dn_board_method dn_choose_board_reduction(const dn_team *team, const dn_op *op, const dn_buffer *data)
{
    size_t bytes = dn_buffer_size(data);
    if (!suits_kernel(op, data) || !suits_board(team, bytes))
        return (dn_board_method){0};
    size_t ranks = (size_t)team->size;
    if (ranks == 2 || bytes * ranks <= (dn_crowded ? CROWDED_FLAT_READING : FLAT_READING))
        return (dn_board_method){dn_board_flat_reduce, piece_size()};

    /* A post holds a chunk and one more slice. */
    size_t slice = dn_min(piece_size(), DN_PIECE_LIMIT / (ranks + 1) / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_board_method){dn_board_sliced_reduce, slice * ranks};
}

/* It posts what an all-to-all does. */
dn_board_method dn_choose_board_reduce_scatter(const dn_team *team, const dn_op *op, const dn_buffer *block)
{
    if (!team || !suits_kernel(op, block))
        return (dn_board_method){0};
    size_t piece = dn_choose_board_alltoall(team, dn_buffer_size(block)).piece;
    return (dn_board_method){dn_board_reduce_scatter, piece};
}

/* ---- by messages ---- */

static bool is_inter(const dn_plan *plan)
{
    return dn_comm_is_inter(plan->comm);
}

static bool spans_machines(const dn_plan *plan)
{
    return dn_comm_placement(plan->comm) != NULL;
}

static bool suits_ring(const dn_plan *plan, dn_count bytes)
{
    return plan->size > 1 && bytes >= (dn_count)plan->size * RING_BLOCK;
}

/* Cutting a reduction by its count is sound only under a predefined operation, where ranks cannot
 * describe the data differently. */
static bool suits_ring_reduction(const dn_plan *plan, dn_buffer mine)
{
    return plan->op->predefined && suits_ring(plan, dn_size_of(mine));
}

/* For a gather or scatter on an intercommunicator. */
static bool suits_relay(const dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root)
{
    if (!is_inter(plan) || root == MPI_PROC_NULL)
        return false;
    return (blocks ? plan->size : plan->comm->size) >= RELAY_RANKS &&
           dn_size_of(blocks ? blocks[0] : mine) <= SMALL_BLOCK;
}

static bool suits_bruck_alltoall(const dn_plan *plan, dn_count block)
{
    if (spans_machines(plan))
        return dn_network_suits_bruck_alltoall(plan->size, block);
    return !is_inter(plan) && plan->size >= TREE_RANKS && block <= SMALL_BLOCK;
}

void dn_choose_barrier(dn_plan *plan)
{
    if (is_inter(plan))
        dn_inter_barrier(plan);
    else if (spans_machines(plan))
        dn_two_level_barrier(plan);
    else
        dn_dissemination_barrier(plan);
}

void dn_choose_bcast(dn_plan *plan, dn_buffer data, int root)
{
    if (is_inter(plan))
        dn_inter_bcast(plan, data, root);
    else if (spans_machines(plan))
        dn_two_level_bcast(plan, data, root);
    else if (plan->size > 2 && suits_ring(plan, dn_size_of(data)))
        dn_scatter_ring_bcast(plan, data, root);
    else
        dn_binomial_bcast(plan, data, root);
}

void dn_choose_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root, bool uniform)
{
    if (uniform && suits_relay(plan, mine, blocks, root))
        dn_inter_gather(plan, mine, blocks, root);
    else if (uniform && spans_machines(plan) &&
             dn_network_suits_tree(plan->size, blocks ? dn_gathered_size(mine, blocks[0]) : dn_size_of(mine)))
        dn_two_level_gather(plan, mine, blocks, root);
    else
        dn_linear_gather(plan, mine, blocks, root);
}

void dn_choose_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root, bool uniform)
{
    if (uniform && suits_relay(plan, mine, blocks, root))
        dn_inter_scatter(plan, blocks, mine, root);
    else if (uniform && spans_machines(plan) &&
             dn_network_suits_tree(plan->size, dn_size_of(blocks ? blocks[0] : mine)))
        dn_two_level_scatter(plan, blocks, mine, root);
    else
        dn_linear_scatter(plan, blocks, mine, root);
}

void dn_choose_allgather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, bool uniform)
{
    if (spans_machines(plan)) {
        dn_two_level_allgather(plan, mine, blocks);
    } else if (is_inter(plan) && uniform && dn_max(plan->size, plan->comm->size) >= RELAY_RANKS &&
               dn_max(dn_size_of(mine), dn_size_of(blocks[0])) <= SMALL_BLOCK) {
        dn_inter_allgather(plan, mine, blocks);
    } else if (is_inter(plan)) {
        dn_inter_direct_allgather(plan, mine, blocks);
    } else if (suits_board(dn_comm_team(plan->comm), 0)) {
        /* Within one machine no link is saved by passing blocks on, and one round is the fewest. */
        dn_direct_alltoall(plan, dn_plan_repeat(plan, mine, plan->size), blocks);
    } else {
        dn_plan_copy(plan, mine, blocks[plan->rank]);
        if (plan->size <= 3 || suits_ring(plan, dn_total_size(blocks, plan->size)))
            dn_ring_allgather(plan, blocks);
        else
            dn_bruck_allgather(plan, blocks);
    }
}

void dn_choose_alltoall(dn_plan *plan, const dn_buffer *send, const dn_buffer *receive, bool uniform)
{
    if (uniform && suits_bruck_alltoall(plan, dn_size_of(receive[0])))
        dn_bruck_alltoall(plan, send, receive);
    else if (send == receive)
        dn_swapping_alltoall(plan, receive);
    else
        dn_direct_alltoall(plan, send, receive);
}

void dn_choose_reduce(dn_plan *plan, dn_buffer mine, dn_buffer result, int root)
{
    if (is_inter(plan)) {
        dn_inter_reduce(plan, mine, result, root);
    } else if (dn_two_levels_can_reduce(plan)) {
        dn_two_level_reduce(plan, mine, result, root);
    } else if (suits_ring_reduction(plan, mine)) {
        const dn_buffer *blocks = dn_plan_cut_evenly(plan, mine, plan->size);
        const dn_buffer *results = plan->rank == root ? dn_plan_cut_evenly(plan, result, plan->size) : NULL;
        dn_buffer share = results ? results[root] : dn_plan_scratch(plan, blocks[plan->rank]);
        dn_ring_reduce_scatter(plan, blocks, share);
        dn_linear_gather(plan, share, results, root);
    } else {
        dn_binomial_reduce(plan, mine, result, root);
    }
}

void dn_choose_allreduce(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    if (is_inter(plan))
        dn_inter_allreduce(plan, mine, result);
    else if (dn_two_levels_can_reduce(plan))
        dn_two_level_allreduce(plan, mine, result);
    else if (suits_ring_reduction(plan, mine))
        dn_ring_allreduce(plan, mine, result);
    else
        dn_doubling_allreduce(plan, mine, result);
}

void dn_choose_scan(dn_plan *plan, dn_buffer mine, dn_buffer result, bool inclusive)
{
    const dn_placement *placement = dn_comm_placement(plan->comm);
    if (placement && placement->keeps_order && placement->leaders.size < plan->size)
        dn_two_level_scan(plan, mine, result, inclusive);
    else
        (inclusive ? dn_doubling_scan : dn_doubling_exscan)(plan, mine, result);
}

void dn_choose_reduce_scatter(dn_plan *plan, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    if (is_inter(plan)) {
        dn_inter_reduce_scatter(plan, mine, shares, result);
    } else if (plan->op->commutative && spans_machines(plan)) {
        dn_two_level_reduce_scatter(plan, mine, shares, result);
    } else if (plan->op->commutative && (plan->size <= 3 || suits_ring(plan, dn_size_of(mine)))) {
        dn_ring_reduce_scatter(plan, dn_cut(mine, shares, plan->size), result);
    } else {
        dn_buffer whole = plan->rank == 0 ? dn_plan_scratch(plan, mine) : mine;
        dn_choose_reduce(plan, mine, whole, 0);
        dn_choose_scatter_shares(plan, whole, shares, result);
    }
}

void dn_choose_scatter_shares(dn_plan *plan, dn_buffer whole, dn_buffer *shares, dn_buffer result)
{
    if (spans_machines(plan))
        dn_two_level_scatter_shares(plan, whole, shares, result);
    else
        dn_linear_scatter(plan, dn_cut(whole, shares, plan->size), result, 0);
}
