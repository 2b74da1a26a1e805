/* On an intercommunicator, each group works along a tree of its own, and only its first rank talks to the
 * other group. Cost: up to two binomial trees, and one message each way. */
#include "coll/message/algorithms.h"

/* Returns the group's result, which only its first rank has. */
static dn_buffer reduce_locally(dn_plan *plan, dn_buffer mine)
{
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_buffer total = plan->rank == 0 ? dn_plan_scratch(plan, mine) : dn_no_data();
    dn_binomial_reduce(plan, mine, total, 0);
    dn_plan_address(plan, both);
    return total;
}

static void bcast_locally(dn_plan *plan, dn_buffer data)
{
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_binomial_bcast(plan, data, 0);
    dn_plan_address(plan, both);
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

void dn_inter_reduce_scatter(dn_plan *plan, dn_buffer mine, dn_buffer whole, const dn_buffer *blocks,
                             dn_buffer result)
{
    swap_between_leaders(plan, reduce_locally(plan, mine), whole);
    dn_comm *both = dn_plan_address(plan, plan->comm->local);
    dn_linear_scatter(plan, blocks, result, 0);
    dn_plan_address(plan, both);
}
