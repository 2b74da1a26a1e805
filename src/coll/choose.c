#include "coll/choose.h"

#include "base/wait.h"
#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"
#include "coll/shm/algorithms.h"

enum {
    KIB = 1024,

    /* On a segment, a rank reads a cache line of every other in each round. Past this many ranks, log p
     * messages are cheaper for small data, unless every round costs context switches. */
    FLAT_RANKS = 16,
    SMALL_BLOCK = 256,
    /* When each rank has a core. Exchanging 256 KiB on Zen 3 takes 44 microseconds in pieces of 16 KiB, and
     * 31 from 64 KiB up: by the time that a slot is written again, it has left the reader's cache.
     * Oversubscribed ranks use the largest pieces, for the fewest context switches. */
    BCAST_PIECE = 64 * KIB,
    PIECE = 128 * KIB,
    /* Slicing saves reading all of every rank's data, but costs a second round. These bound what a rank
     * reads in a flat reduction. */
    FLAT_READING = 8 * KIB,
    OVERSUBSCRIBED_FLAT_READING = 64 * KIB,

    /* A ring takes p rounds, so each must carry enough to hide its latency. */
    RING_BLOCK = 8 * KIB,
    /* Below this many ranks, a tree saves too few messages to pay for its packing. */
    TREE_RANKS = 8,
    /* From this many ranks in a group, those of the other reach it through its first. */
    LEADER_RANKS = 12,
};

/* ---- on segments ---- */

static size_t piece_size(void)
{
    return dn_oversubscribed ? DN_PIECE_LIMIT : PIECE;
}

static bool suits_segment(const dn_team *team, size_t bytes)
{
    return team && (team->size <= FLAT_RANKS || dn_oversubscribed || bytes > SMALL_BLOCK);
}

dn_segment_method dn_choose_segment_barrier(const dn_team *team)
{
    return (dn_segment_method){.algorithm = suits_segment(team, 0) ? dn_segment_barrier : NULL};
}

dn_segment_method dn_choose_segment_bcast(const dn_team *team)
{
    return (dn_segment_method){team ? dn_segment_bcast : NULL,
                               dn_oversubscribed ? DN_PIECE_LIMIT : BCAST_PIECE};
}

dn_segment_method dn_choose_segment_allgather(const dn_team *team, size_t bytes)
{
    return (dn_segment_method){suits_segment(team, bytes) ? dn_segment_allgather : NULL, piece_size()};
}

/* Every rank must hear from every other anyway, so the segment suits any number of them. */
dn_segment_method dn_choose_segment_alltoall(const dn_team *team, size_t bytes)
{
    if (!team)
        return (dn_segment_method){0};
    size_t others = (size_t)team->size - 1, piece = piece_size();
    if (bytes * others > piece)
        piece = dn_min(piece, DN_PIECE_LIMIT / others / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_segment_method){dn_segment_alltoall, piece};
}

/* Under a predefined operation, all ranks have the same predefined type. */
static bool suits_kernel(const dn_op *op, const dn_buffer *data)
{
    return op->predefined && dn_buffer_is_contiguous(data);
}

dn_segment_method dn_choose_segment_reduction(const dn_team *team, const dn_op *op, const dn_buffer *data)
{
    size_t bytes = dn_buffer_size(data);
    if (!suits_kernel(op, data) || !suits_segment(team, bytes))
        return (dn_segment_method){0};
    size_t ranks = (size_t)team->size;
    if (ranks == 2 || bytes * ranks <= (dn_oversubscribed ? OVERSUBSCRIBED_FLAT_READING : FLAT_READING))
        return (dn_segment_method){dn_segment_flat_reduce, piece_size()};

    /* A post holds a chunk and one more slice. */
    size_t slice = dn_min(piece_size(), DN_PIECE_LIMIT / (ranks + 1) / DN_CACHE_LINE * DN_CACHE_LINE);
    return (dn_segment_method){dn_segment_sliced_reduce, slice * ranks};
}

/* It posts what an all-to-all does. */
dn_segment_method dn_choose_segment_reduce_scatter(const dn_team *team, const dn_op *op,
                                                   const dn_buffer *block)
{
    if (!team || !suits_kernel(op, block))
        return (dn_segment_method){0};
    size_t piece = dn_choose_segment_alltoall(team, dn_buffer_size(block)).piece;
    return (dn_segment_method){dn_segment_reduce_scatter, piece};
}

/* ---- by messages ---- */

static bool is_inter(const dn_schedule *schedule)
{
    return dn_comm_is_inter(schedule->comm);
}

static bool spans_nodes(const dn_schedule *schedule)
{
    return dn_comm_placement(schedule->comm) != NULL;
}

static bool suits_ring(const dn_schedule *schedule, dn_count bytes)
{
    return schedule->size > 1 && bytes >= (dn_count)schedule->size * RING_BLOCK;
}

/* Cutting a reduction by its count is sound only under a predefined operation, where ranks cannot
 * describe the data differently. */
static bool suits_ring_reduction(const dn_schedule *schedule, dn_buffer mine)
{
    return schedule->op->predefined && suits_ring(schedule, dn_size_of(mine));
}

/* For a gather or scatter on an intercommunicator. */
static bool suits_leaders(const dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root)
{
    if (!is_inter(schedule) || root == MPI_PROC_NULL)
        return false;
    return (blocks ? schedule->size : schedule->comm->size) >= LEADER_RANKS &&
           dn_size_of(blocks ? blocks[0] : mine) <= SMALL_BLOCK;
}

static bool suits_bruck_alltoall(const dn_schedule *schedule, dn_count block)
{
    if (spans_nodes(schedule))
        return dn_network_suits_bruck_alltoall(schedule->size, block);
    return !is_inter(schedule) && schedule->size >= TREE_RANKS && block <= SMALL_BLOCK;
}

void dn_choose_barrier(dn_schedule *schedule)
{
    if (is_inter(schedule))
        dn_inter_barrier(schedule);
    else if (spans_nodes(schedule))
        dn_two_level_barrier(schedule);
    else
        dn_dissemination_barrier(schedule);
}

void dn_choose_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    if (is_inter(schedule))
        dn_inter_bcast(schedule, data, root);
    else if (spans_nodes(schedule))
        dn_two_level_bcast(schedule, data, root);
    else if (schedule->size > 2 && suits_ring(schedule, dn_size_of(data)))
        dn_scatter_ring_bcast(schedule, data, root);
    else
        dn_binomial_bcast(schedule, data, root);
}

void dn_choose_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root, bool uniform)
{
    if (uniform && suits_leaders(schedule, mine, blocks, root))
        dn_inter_gather(schedule, mine, blocks, root);
    else if (uniform && spans_nodes(schedule) &&
             dn_network_suits_tree(schedule->size,
                                   blocks ? dn_gathered_size(mine, blocks[0]) : dn_size_of(mine)))
        dn_two_level_gather(schedule, mine, blocks, root);
    else
        dn_linear_gather(schedule, mine, blocks, root);
}

void dn_choose_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine, int root, bool uniform)
{
    if (uniform && suits_leaders(schedule, mine, blocks, root))
        dn_inter_scatter(schedule, blocks, mine, root);
    else if (uniform && spans_nodes(schedule) &&
             dn_network_suits_tree(schedule->size, dn_size_of(blocks ? blocks[0] : mine)))
        dn_two_level_scatter(schedule, blocks, mine, root);
    else
        dn_linear_scatter(schedule, blocks, mine, root);
}

void dn_choose_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, bool uniform)
{
    if (spans_nodes(schedule)) {
        dn_two_level_allgather(schedule, mine, blocks);
    } else if (is_inter(schedule) && uniform &&
               dn_max(schedule->size, schedule->comm->size) >= LEADER_RANKS &&
               dn_max(dn_size_of(mine), dn_size_of(blocks[0])) <= SMALL_BLOCK) {
        dn_inter_allgather(schedule, mine, blocks);
    } else if (is_inter(schedule)) {
        dn_inter_direct_allgather(schedule, mine, blocks);
    } else if (suits_segment(dn_comm_team(schedule->comm), 0)) {
        /* Within one node no link is saved by passing blocks on, and one round is the fewest. */
        dn_direct_alltoall(schedule, dn_schedule_repeat(schedule, mine, schedule->size), blocks);
    } else {
        dn_schedule_copy(schedule, mine, blocks[schedule->rank]);
        if (schedule->size <= 3 || suits_ring(schedule, dn_total_size(blocks, schedule->size)))
            dn_ring_allgather(schedule, blocks);
        else
            dn_bruck_allgather(schedule, blocks);
    }
}

void dn_choose_alltoall(dn_schedule *schedule, const dn_buffer *send, const dn_buffer *receive, bool uniform)
{
    if (uniform && suits_bruck_alltoall(schedule, dn_size_of(receive[0])))
        dn_bruck_alltoall(schedule, send, receive);
    else if (send == receive)
        dn_swapping_alltoall(schedule, receive);
    else
        dn_direct_alltoall(schedule, send, receive);
}

void dn_choose_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    if (is_inter(schedule)) {
        dn_inter_reduce(schedule, mine, result, root);
    } else if (dn_two_levels_can_reduce(schedule)) {
        dn_two_level_reduce(schedule, mine, result, root);
    } else if (suits_ring_reduction(schedule, mine)) {
        const dn_buffer *blocks = dn_schedule_cut_evenly(schedule, mine, schedule->size);
        const dn_buffer *results =
            schedule->rank == root ? dn_schedule_cut_evenly(schedule, result, schedule->size) : NULL;
        dn_buffer share = results ? results[root] : dn_schedule_scratch(schedule, blocks[schedule->rank]);
        dn_ring_reduce_scatter(schedule, blocks, share);
        dn_linear_gather(schedule, share, results, root);
    } else {
        dn_binomial_reduce(schedule, mine, result, root);
    }
}

void dn_choose_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    if (is_inter(schedule))
        dn_inter_allreduce(schedule, mine, result);
    else if (dn_two_levels_can_reduce(schedule))
        dn_two_level_allreduce(schedule, mine, result);
    else if (suits_ring_reduction(schedule, mine))
        dn_ring_allreduce(schedule, mine, result);
    else
        dn_doubling_allreduce(schedule, mine, result);
}

void dn_choose_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive)
{
    const dn_placement *placement = dn_comm_placement(schedule->comm);
    if (placement && placement->keeps_order && placement->leaders.size < schedule->size)
        dn_two_level_scan(schedule, mine, result, inclusive);
    else
        (inclusive ? dn_doubling_scan : dn_doubling_exscan)(schedule, mine, result);
}

void dn_choose_reduce_scatter(dn_schedule *schedule, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    if (is_inter(schedule)) {
        dn_inter_reduce_scatter(schedule, mine, shares, result);
    } else if (schedule->op->commutative && spans_nodes(schedule)) {
        dn_two_level_reduce_scatter(schedule, mine, shares, result);
    } else if (schedule->op->commutative && (schedule->size <= 3 || suits_ring(schedule, dn_size_of(mine)))) {
        dn_ring_reduce_scatter(schedule, dn_cut(mine, shares, schedule->size), result);
    } else {
        dn_buffer whole = schedule->rank == 0 ? dn_schedule_scratch(schedule, mine) : mine;
        dn_choose_reduce(schedule, mine, whole, 0);
        dn_choose_scatter_shares(schedule, whole, shares, result);
    }
}

void dn_choose_scatter_shares(dn_schedule *schedule, dn_buffer whole, dn_buffer *shares, dn_buffer result)
{
    if (spans_nodes(schedule))
        dn_two_level_scatter_shares(schedule, whole, shares, result);
    else
        dn_linear_scatter(schedule, dn_cut(whole, shares, schedule->size), result, 0);
}
