/* A cost is a time, in units of what one more byte of a message takes. The constants are ratios, which differ
 * far less between networks than their speeds do. They are estimates, and not measurements. */
#include "coll/levels/network.h"

#include "coll/algorithms/algorithms.h"

/* Waiting for a message: 3 microseconds at 100 Gbit/s, or 26 at 10 Gbit/s. */
static const double ROUND = 32 * DN_KiB;
/* Starting or matching one more message within a round. */
static const double MESSAGE = 8 * DN_KiB;
/* Copying or reducing a byte in memory. */
static const double MEMORY = 0.25;
/* A byte for a distant rank, whose path shares links with others. A ring's neighbours are taken to share
 * none. */
static const double DISTANT = 1.25;

static int rounds_of_tree(int ranks)
{
    int rounds = 0;
    while ((ranks - 1) >> rounds)
        rounds++;
    return rounds;
}

/* These two are for a scatter, a gather, or half of an allreduce: a rank moves all of the data but its own
 * share. */
static double cost_of_halving(int ranks, double bytes)
{
    return rounds_of_tree(ranks) * ROUND + bytes * (ranks - 1) / ranks * (ranks > 3 ? DISTANT : 1);
}

static double cost_of_ring(int ranks, double bytes)
{
    return (ranks - 1) * (ROUND + bytes / ranks);
}

/* Whether cutting a reduction into slices costs less than `rounds` with all of the data. Cutting by count is
 * sound only under a predefined operation, where ranks cannot describe the data differently. */
static bool suits_slices(const dn_schedule *schedule, double bytes, int rounds)
{
    double sliced =
        2 * cost_of_halving(schedule->size, bytes) + MEMORY * bytes * (schedule->size - 1) / schedule->size;
    return schedule->op->predefined && sliced < rounds * (ROUND + bytes + MEMORY * bytes);
}

void dn_network_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    double bytes = (double)dn_size_of(data);
    if (2 * cost_of_halving(schedule->size, bytes) < rounds_of_tree(schedule->size) * (ROUND + bytes))
        dn_scatter_doubling_bcast(schedule, data, root);
    else
        dn_binomial_bcast(schedule, data, root);
}

void dn_network_allgather(dn_schedule *schedule, const dn_buffer *blocks)
{
    double bytes = (double)dn_total_size(blocks, schedule->size);
    if (cost_of_ring(schedule->size, bytes) <= cost_of_halving(schedule->size, bytes) + MEMORY * bytes)
        dn_ring_allgather(schedule, blocks);
    else
        dn_bruck_allgather(schedule, blocks);
}

void dn_network_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    /* Between two ranks, slices would cross the one link in two rounds instead of one. */
    if (schedule->size == 2 ||
        !suits_slices(schedule, (double)dn_size_of(mine), rounds_of_tree(schedule->size))) {
        dn_binomial_reduce(schedule, mine, result, root);
        return;
    }
    const dn_buffer *sums = dn_schedule_cut_evenly(
        schedule, schedule->rank == root ? result : dn_schedule_scratch(schedule, mine), schedule->size);
    dn_halving_reduce_scatter(schedule, dn_schedule_cut_evenly(schedule, mine, schedule->size), sums);
    dn_binomial_gather(schedule, sums, root);
}

void dn_network_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    double bytes = (double)dn_size_of(mine);
    bool is_power_of_two = (schedule->size & (schedule->size - 1)) == 0;
    if (!suits_slices(schedule, bytes, rounds_of_tree(schedule->size) + !is_power_of_two)) {
        dn_doubling_allreduce(schedule, mine, result);
    } else if (schedule->size > 3 &&
               cost_of_ring(schedule->size, bytes) < cost_of_halving(schedule->size, bytes)) {
        dn_ring_allreduce(schedule, mine, result);
    } else {
        const dn_buffer *sums = dn_schedule_cut_evenly(schedule, result, schedule->size);
        dn_halving_reduce_scatter(schedule, dn_schedule_cut_evenly(schedule, mine, schedule->size), sums);
        dn_doubling_allgather(schedule, sums, MPI_PROC_NULL);
    }
}

/* A round in which one rank deals with a block for each of the others. */
static double cost_of_direct(int ranks, dn_count block)
{
    return ROUND + (ranks - 1) * (MESSAGE + (double)block);
}

bool dn_network_suits_tree(int ranks, dn_count block)
{
    /* The blocks cross the network about twice, and are packed. */
    return ranks > 2 && rounds_of_tree(ranks) * ROUND + (2 + MEMORY) * ranks * (double)block <
                            cost_of_direct(ranks, block);
}

bool dn_network_suits_bruck_alltoall(int ranks, dn_count block)
{
    double round = ROUND + (DISTANT + 2 * MEMORY) * ranks / 2 * (double)block;
    return rounds_of_tree(ranks) * round < cost_of_direct(ranks, block);
}
