#include "coll/choose.h"

#include "base/wait.h"
#include "coll/board/algorithms.h"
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
};

/* ---- on one machine ---- */

static size_t piece_size(void)
{
    return dn_crowded ? DN_PIECE_LIMIT : PIECE;
}

static bool suits_board(dn_comm *comm, size_t bytes)
{
    return (comm->size <= FLAT_RANKS || dn_crowded || bytes > SMALL_BLOCK) && dn_board_serves(comm);
}

dn_board_method dn_choose_board_barrier(dn_comm *comm)
{
    return (dn_board_method){.algorithm = suits_board(comm, 0) ? dn_board_barrier : NULL};
}

dn_board_method dn_choose_board_bcast(dn_comm *comm)
{
    return (dn_board_method){dn_board_serves(comm) ? dn_board_bcast : NULL,
                             dn_crowded ? DN_PIECE_LIMIT : BCAST_PIECE};
}

dn_board_method dn_choose_board_allgather(dn_comm *comm, size_t bytes)
{
    return (dn_board_method){suits_board(comm, bytes) ? dn_board_allgather : NULL, piece_size()};
}

/* Every rank must hear from every other anyway, so the board suits any number of them. */
dn_board_method dn_choose_board_alltoall(dn_comm *comm, size_t bytes)
{
    if (!dn_board_serves(comm))
        return (dn_board_method){0};
    size_t others = (size_t)comm->size - 1, piece = piece_size();
    if (bytes * others > piece)
        piece = dn_min(piece, DN_PIECE_LIMIT / others / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_board_method){dn_board_alltoall, piece};
}

dn_board_method dn_choose_board_reduction(dn_comm *comm, const dn_op *op, const dn_buffer *data)
{
    /* Under a predefined operation, all ranks have the same predefined type. */
    size_t bytes = dn_buffer_size(data), ranks = (size_t)comm->size;
    if (!op->predefined || !dn_buffer_is_dense(data) || !suits_board(comm, bytes))
        return (dn_board_method){0};
    if (ranks == 2 || bytes * ranks <= (dn_crowded ? CROWDED_FLAT_READING : FLAT_READING))
        return (dn_board_method){dn_board_flat_reduce, piece_size()};

    /* A post holds a chunk and one more slice. */
    size_t slice = dn_min(piece_size(), DN_PIECE_LIMIT / (ranks + 1) / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_board_method){dn_board_sliced_reduce, slice * ranks};
}

/* ---- by messages ---- */

static bool is_inter(const dn_plan *plan)
{
    return dn_comm_is_inter(plan->comm);
}

static bool suits_ring(const dn_plan *plan, dn_count bytes)
{
    return plan->size > 1 && bytes >= (dn_count)plan->size * RING_BLOCK;
}

static bool suits_tree(const dn_plan *plan, dn_buffer block)
{
    return !is_inter(plan) && plan->size >= TREE_RANKS && dn_size_of(block) <= SMALL_BLOCK &&
           !dn_board_serves(plan->comm);
}

/* Cutting a reduction by its count is sound only under a predefined operation, where ranks cannot
 * describe the data differently. */
static bool suits_ring_reduction(const dn_plan *plan, dn_buffer mine)
{
    return plan->op->predefined && suits_ring(plan, dn_size_of(mine));
}

void dn_choose_barrier(dn_plan *plan)
{
    if (is_inter(plan))
        dn_inter_barrier(plan);
    else
        dn_dissemination_barrier(plan);
}

void dn_choose_bcast(dn_plan *plan, dn_buffer data, int root)
{
    if (is_inter(plan))
        dn_inter_bcast(plan, data, root);
    else if (plan->size > 2 && suits_ring(plan, dn_size_of(data)))
        dn_scatter_ring_bcast(plan, data, root);
    else
        dn_binomial_bcast(plan, data, root);
}

void dn_choose_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root, bool uniform)
{
    if (uniform && suits_tree(plan, blocks ? blocks[0] : mine))
        dn_binomial_gather(plan, mine, blocks, root);
    else
        dn_linear_gather(plan, mine, blocks, root);
}

void dn_choose_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root, bool uniform)
{
    if (uniform && suits_tree(plan, blocks ? blocks[0] : mine))
        dn_binomial_scatter(plan, blocks, mine, root);
    else
        dn_linear_scatter(plan, blocks, mine, root);
}

void dn_choose_allgather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks)
{
    /* Within one machine no link is saved by passing blocks on, and one round is the fewest. */
    if (is_inter(plan) || suits_board(plan->comm, 0)) {
        dn_direct_alltoall(plan, dn_plan_repeat(plan, mine, plan->size), blocks);
        return;
    }
    dn_count total = 0;
    for (int rank = 0; rank < plan->size; rank++)
        total += dn_size_of(blocks[rank]);
    dn_plan_copy(plan, mine, blocks[plan->rank]);
    if (plan->size <= 3 || suits_ring(plan, total))
        dn_ring_allgather(plan, blocks);
    else
        dn_bruck_allgather(plan, blocks);
}

void dn_choose_alltoall(dn_plan *plan, const dn_buffer *send, const dn_buffer *receive, bool uniform)
{
    if (uniform && suits_tree(plan, receive[0]))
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
    if (is_inter(plan)) {
        dn_inter_allreduce(plan, mine, result);
    } else if (suits_ring_reduction(plan, mine)) {
        const dn_buffer *results = dn_plan_cut_evenly(plan, result, plan->size);
        dn_ring_reduce_scatter(plan, dn_plan_cut_evenly(plan, mine, plan->size), results[plan->rank]);
        dn_ring_allgather(plan, results);
    } else {
        dn_doubling_allreduce(plan, mine, result);
    }
}

void dn_choose_reduce_scatter(dn_plan *plan, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    int ranks = plan->comm->size;
    if (!is_inter(plan) && plan->op->commutative && (ranks <= 3 || suits_ring(plan, dn_size_of(mine)))) {
        dn_ring_reduce_scatter(plan, dn_cut(mine, shares, ranks), result);
        return;
    }
    dn_buffer whole = plan->rank == 0 ? dn_plan_scratch(plan, mine) : mine;
    if (is_inter(plan)) {
        dn_inter_reduce_scatter(plan, mine, whole, dn_cut(whole, shares, ranks), result);
    } else {
        dn_binomial_reduce(plan, mine, whole, 0);
        dn_linear_scatter(plan, dn_cut(whole, shares, ranks), result, 0);
    }
}
