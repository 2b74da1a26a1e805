/* On an intercommunicator, each group works by itself, and only its first rank talks to the other group.
 * Cost: up to two collectives of a group, and one message each way. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/levels/levels.h"

/* Returns the intercommunicator, to turn back to. */
static dn_comm *turn_to_own_group(dn_schedule *schedule)
{
    return dn_schedule_address(schedule, schedule->comm->local);
}

/* Returns the group's result, which only its first rank has. */
static dn_buffer reduce_locally(dn_schedule *schedule, dn_buffer mine)
{
    if (schedule->comm->size == 1)
        return mine;
    dn_comm *both = turn_to_own_group(schedule);
    dn_buffer total = schedule->rank == 0 ? dn_schedule_scratch(schedule, mine) : mine;
    dn_tree_reduce(schedule, mine, total, 0);
    dn_schedule_address(schedule, both);
    return total;
}

static void bcast_locally(dn_schedule *schedule, dn_buffer data)
{
    if (schedule->comm->size == 1)
        return;
    dn_comm *both = turn_to_own_group(schedule);
    dn_tree_bcast(schedule, data, 0);
    dn_schedule_address(schedule, both);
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

void dn_inter_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks)
{
    dn_buffer theirs = dn_slice(blocks->first, 0, blocks->first.count * schedule->size);
    dn_comm *both = turn_to_own_group(schedule);
    dn_buffer ours = dn_schedule_bytes(schedule, schedule->rank == 0 ? dn_size_of(mine) * schedule->size : 0);
    dn_row packed = dn_row_from(dn_slice(ours, 0, dn_size_of(mine)));
    dn_choose_gather(schedule, &mine, schedule->rank == 0 ? &packed : NULL, 0);
    dn_schedule_address(schedule, both);
    swap_between_leaders(schedule, ours, theirs);
    bcast_locally(schedule, theirs);
}

/* The barrier makes a rank wait for its own group too, which the constructors of communicators rely on. */
void dn_inter_direct_allgather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks)
{
    dn_comm *both = turn_to_own_group(schedule);
    dn_tree_barrier(schedule);
    dn_schedule_address(schedule, both);
    dn_row same = dn_row_repeating(mine);
    dn_direct_alltoall(schedule, &same, blocks);
}

void dn_inter_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    if (root == MPI_ROOT) {
        dn_schedule_receive(schedule, result, 0);
    } else {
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

void dn_inter_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result)
{
    dn_slices sums =
        schedule->rank == 0 ? dn_cut_like(*mine, dn_schedule_scratch(schedule, mine->whole)) : *mine;
    swap_between_leaders(schedule, reduce_locally(schedule, mine->whole), sums.whole);
    dn_comm *both = turn_to_own_group(schedule);
    dn_tree_scatter_sums(schedule, &sums, result);
    dn_schedule_address(schedule, both);
}
