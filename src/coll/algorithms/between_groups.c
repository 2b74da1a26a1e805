/* On an intercommunicator, each group works by itself, and only its first rank talks to the
 * other group. Cost: up to two collectives of a group, and one message each way. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"

/* Returns the group's result, which only its first rank has. */
static dn_buffer reduce_locally(dn_schedule *schedule, dn_buffer mine)
{
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_buffer total = schedule->rank == 0 ? dn_schedule_scratch(schedule, mine) : mine;
    dn_choose_reduce(schedule, mine, total, 0);
    dn_schedule_address(schedule, both);
    return total;
}

static void bcast_locally(dn_schedule *schedule, dn_buffer data)
{
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_choose_bcast(schedule, data, 0);
    dn_schedule_address(schedule, both);
}

/* Room on the group's first rank for a packed block like `mine` from each of its ranks. */
static const dn_buffer *row_of_leader(dn_schedule *schedule, dn_buffer mine)
{
    int ranks = schedule->comm->size;
    return schedule->rank == 0 ? dn_schedule_cut_evenly(
                                     schedule, dn_schedule_bytes(schedule, ranks * dn_size_of(mine)), ranks)
                               : NULL;
}

/* Returns the group's blocks, which only its first rank has. */
static dn_buffer gather_locally(dn_schedule *schedule, dn_buffer mine)
{
    const dn_buffer *row = row_of_leader(schedule, mine);
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_choose_gather(schedule, mine, row, 0, true);
    dn_schedule_address(schedule, both);
    return row ? dn_join(row, both->size) : dn_no_data();
}

static void swap_between_leaders(dn_schedule *schedule, dn_buffer outgoing, dn_buffer incoming)
{
    if (schedule->rank == 0) {
        dn_schedule_receive(schedule, incoming, 0);
        dn_schedule_send(schedule, outgoing, 0);
        dn_schedule_wait(schedule);
    }
}

void dn_inter_barrier(dn_schedule *schedule)
{
    dn_inter_allreduce(schedule, dn_no_data(), dn_no_data());
}

void dn_inter_bcast(dn_schedule *schedule, dn_buffer data, int root)
{
    if (root == MPI_ROOT)
        dn_schedule_send(schedule, data, 0);
    else if (schedule->rank == 0)
        dn_schedule_receive(schedule, data, root);
    dn_schedule_wait(schedule);
    if (root >= 0)
        bcast_locally(schedule, data);
}

void dn_inter_gather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks, int root)
{
    schedule->takes_short_blocks = false;
    if (root == MPI_ROOT) {
        dn_schedule_receive(schedule, dn_join(blocks, schedule->size), 0);
    } else {
        dn_buffer all = gather_locally(schedule, mine);
        if (schedule->rank == 0)
            dn_schedule_send(schedule, all, root);
    }
    dn_schedule_wait(schedule);
}

void dn_inter_scatter(dn_schedule *schedule, const dn_buffer *blocks, dn_buffer mine, int root)
{
    schedule->takes_short_blocks = false;
    if (root == MPI_ROOT) {
        dn_schedule_send(schedule, dn_join(blocks, schedule->size), 0);
        dn_schedule_wait(schedule);
        return;
    }
    const dn_buffer *row = row_of_leader(schedule, mine);
    if (row)
        dn_schedule_receive(schedule, dn_join(row, schedule->comm->size), root);
    dn_schedule_wait(schedule);
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_choose_scatter(schedule, row, mine, 0, true);
    dn_schedule_address(schedule, both);
}

void dn_inter_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks)
{
    dn_buffer theirs = dn_join(blocks, schedule->size);
    swap_between_leaders(schedule, gather_locally(schedule, mine), theirs);
    bcast_locally(schedule, theirs);
}

/* The barrier holds a rank for its own group too, as the way through the first ranks does. */
void dn_inter_direct_allgather(dn_schedule *schedule, dn_buffer mine, const dn_buffer *blocks)
{
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_dissemination_barrier(schedule);
    dn_schedule_address(schedule, both);
    dn_direct_alltoall(schedule, dn_schedule_repeat(schedule, mine, schedule->size), blocks);
}

void dn_inter_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    if (root == MPI_ROOT) {
        dn_schedule_receive(schedule, result, 0);
    } else if (root >= 0) {
        dn_buffer total = reduce_locally(schedule, mine);
        if (schedule->rank == 0)
            dn_schedule_send(schedule, total, root);
    }
    dn_schedule_wait(schedule);
}

void dn_inter_allreduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result)
{
    swap_between_leaders(schedule, reduce_locally(schedule, mine), result);
    bcast_locally(schedule, result);
}

void dn_inter_reduce_scatter(dn_schedule *schedule, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    dn_buffer whole = schedule->rank == 0 ? dn_schedule_scratch(schedule, mine) : mine;
    swap_between_leaders(schedule, reduce_locally(schedule, mine), whole);
    dn_comm *both = dn_schedule_address(schedule, schedule->comm->local);
    dn_choose_scatter_shares(schedule, whole, shares, result);
    dn_schedule_address(schedule, both);
}
