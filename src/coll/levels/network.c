/* A cost is a time, in units of what one more byte of a message takes. The constants are ratios, which differ
 * far less between networks than their speeds do. They are estimates, and not measurements. */
#include "coll/levels/network.h"

#include "coll/algorithms/algorithms.h"
#include "coll/levels/levels.h"

/* Waiting for a message: 3 microseconds at 100 Gbit/s, or 26 at 10 Gbit/s. */
static const double ROUND = 32 * DN_KiB;
/* Starting or matching one more message within a round. */
static const double MESSAGE = 8 * DN_KiB;
/* The same for a message within a node. */
static const double LOCAL_MESSAGE = 1 * DN_KiB;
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

bool dn_network_cuts_bcast(int nodes, dn_count bytes)
{
    return 2 * cost_of_halving(nodes, (double)bytes) < rounds_of_tree(nodes) * (ROUND + (double)bytes);
}

/* Each chunk takes rounds of its own, up to one for each node. They should add no more than an eighth. */
int dn_network_chunks(const dn_placement *placement, dn_count bytes)
{
    enum { MOST_CHUNKS = 8 };
    if (placement->nodes == placement->size)
        return 1;
    return (int)dn_max(dn_min((double)bytes / (8 * ROUND * placement->nodes), MOST_CHUNKS), 1);
}

void dn_network_allgather(dn_schedule *schedule, const dn_slices *blocks)
{
    double bytes = (double)dn_size_of(blocks->whole);
    if (cost_of_ring(schedule->size, bytes) <= cost_of_halving(schedule->size, bytes))
        dn_ring_allgather(schedule, blocks);
    else
        dn_doubling_allgather(schedule, blocks, MPI_PROC_NULL);
}

void dn_network_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    /* Between two ranks, slices would cross the one link in two rounds instead of one. */
    if (schedule->size == 2 ||
        !suits_slices(schedule, (double)dn_size_of(mine), rounds_of_tree(schedule->size))) {
        dn_binomial_reduce(schedule, mine, result, root);
        return;
    }
    dn_slices blocks = dn_cut_evenly(mine, schedule->size);
    dn_slices sums =
        dn_cut_like(blocks, schedule->rank == root ? result : dn_schedule_scratch(schedule, mine));
    dn_halving_reduce_scatter(schedule, &blocks, &sums);
    dn_binomial_gather(schedule, &sums, root);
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
        dn_slices blocks = dn_cut_evenly(mine, schedule->size), sums = dn_cut_like(blocks, result);
        dn_halving_reduce_scatter(schedule, &blocks, &sums);
        dn_doubling_allgather(schedule, &sums, MPI_PROC_NULL);
    }
}

/* The ranks of a node start their messages at the same time, but their bytes share one link. */
dn_alltoall_method dn_network_alltoall_method(const dn_placement *placement, dn_count block)
{
    int nodes = placement->nodes, local = (placement->size + nodes - 1) / nodes;
    double ranks = placement->size, row = ranks * (double)block, agents = dn_alltoall_agents(local, nodes);
    double crossing = local * (ranks - local) * (double)block;

    double direct = ROUND + (ranks - local) * MESSAGE + (local - 1) * LOCAL_MESSAGE + crossing;
    double bruck = rounds_of_tree(placement->size) * (ROUND + (DISTANT * local + 2 * MEMORY) * row / 2);
    /* An agent copies its share of the node's rows five times. */
    double by_nodes = ROUND + (nodes - 1) / agents * MESSAGE + 2 * (local + agents) * LOCAL_MESSAGE +
                      crossing + MEMORY * row * (2 + 5 * local / agents);
    if (local > 1 && by_nodes < dn_min(direct, bruck))
        return DN_ALLTOALL_BY_NODES;
    return bruck < direct ? DN_ALLTOALL_BRUCK : DN_ALLTOALL_DIRECT;
}
