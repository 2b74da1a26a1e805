/* On an intercommunicator, each group works by itself, and only its first rank talks to the
 * other group. Cost: up to two collectives of a group, and one message each way. */
#include "coll/choose.h"
#include "coll/message/algorithms.h"

/* Returns the group's result, which only its first rank has. */
static dn_buffer reduce_locally(dn_plan *plan, dn_buffer mine)
{
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_buffer total = plan->rank == 0 ? dn_plan_scratch(plan, mine) : mine;
    dn_choose_reduce(plan, mine, total, 0);
    dn_plan_address(plan, both);
    return total;
}

static void bcast_locally(dn_plan *plan, dn_buffer data)
{
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_choose_bcast(plan, data, 0);
    dn_plan_address(plan, both);
}

/* Room on the group's first rank for a packed block like `mine` from each of its ranks. */
static const dn_buffer *row_of_leader(dn_plan *plan, dn_buffer mine)
{
    int ranks = plan->comm->size;
    return plan->rank == 0 ? dn_plan_cut_evenly(plan, dn_plan_bytes(plan, ranks * dn_size_of(mine)), ranks)
                           : NULL;
}

/* Returns the group's blocks, which only its first rank has. */
static dn_buffer gather_locally(dn_plan *plan, dn_buffer mine)
{
    const dn_buffer *row = row_of_leader(plan, mine);
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_choose_gather(plan, mine, row, 0, true);
    dn_plan_address(plan, both);
    return row ? dn_join(row, both->size) : dn_no_data();
}

static void swap_between_leaders(dn_plan *plan, dn_buffer outgoing, dn_buffer incoming)
{
    if (plan->rank == 0) {
        dn_plan_receive(plan, incoming, 0);
        dn_plan_send(plan, outgoing, 0);
        dn_plan_wait(plan);
    }
}

void dn_inter_barrier(dn_plan *plan)
{
    dn_inter_allreduce(plan, dn_no_data(), dn_no_data());
}

void dn_inter_bcast(dn_plan *plan, dn_buffer data, int root)
{
    if (root == MPI_ROOT)
        dn_plan_send(plan, data, 0);
    else if (plan->rank == 0)
        dn_plan_receive(plan, data, root);
    dn_plan_wait(plan);
    if (root >= 0)
        bcast_locally(plan, data);
}

void dn_inter_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root)
{
    plan->takes_short_blocks = false;
    if (root == MPI_ROOT) {
        dn_plan_receive(plan, dn_join(blocks, plan->size), 0);
    } else {
        dn_buffer all = gather_locally(plan, mine);
        if (plan->rank == 0)
            dn_plan_send(plan, all, root);
    }
    dn_plan_wait(plan);
}

void dn_inter_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root)
{
    plan->takes_short_blocks = false;
    if (root == MPI_ROOT) {
        dn_plan_send(plan, dn_join(blocks, plan->size), 0);
        dn_plan_wait(plan);
        return;
    }
    const dn_buffer *row = row_of_leader(plan, mine);
    if (row)
        dn_plan_receive(plan, dn_join(row, plan->comm->size), root);
    dn_plan_wait(plan);
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_choose_scatter(plan, row, mine, 0, true);
    dn_plan_address(plan, both);
}

void dn_inter_allgather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks)
{
    dn_buffer theirs = dn_join(blocks, plan->size);
    swap_between_leaders(plan, gather_locally(plan, mine), theirs);
    bcast_locally(plan, theirs);
}

/* The barrier holds a rank for its own group too, as the way through the first ranks does. */
void dn_inter_direct_allgather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks)
{
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_dissemination_barrier(plan);
    dn_plan_address(plan, both);
    dn_direct_alltoall(plan, dn_plan_repeat(plan, mine, plan->size), blocks);
}

void dn_inter_reduce(dn_plan *plan, dn_buffer mine, dn_buffer result, int root)
{
    if (root == MPI_ROOT) {
        dn_plan_receive(plan, result, 0);
    } else if (root >= 0) {
        dn_buffer total = reduce_locally(plan, mine);
        if (plan->rank == 0)
            dn_plan_send(plan, total, root);
    }
    dn_plan_wait(plan);
}

void dn_inter_allreduce(dn_plan *plan, dn_buffer mine, dn_buffer result)
{
    swap_between_leaders(plan, reduce_locally(plan, mine), result);
    bcast_locally(plan, result);
}

void dn_inter_reduce_scatter(dn_plan *plan, dn_buffer mine, dn_buffer *shares, dn_buffer result)
{
    dn_buffer whole = plan->rank == 0 ? dn_plan_scratch(plan, mine) : mine;
    swap_between_leaders(plan, reduce_locally(plan, mine), whole);
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_choose_scatter_shares(plan, whole, shares, result);
    dn_plan_address(plan, both);
}
