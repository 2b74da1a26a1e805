/* The root deals the data out in slices, and the other ranks pass those among themselves. Cost: n bytes
 * into and out of each rank, in p rounds round a ring, or else in 2 log p. Slices are cut in bytes, since
 * ranks may use different types. */
#include "coll/message/algorithms.h"

static void pass_round_ring(dn_plan *plan, dn_buffer packed, int root)
{
    int ring = plan->size - 1;
    const dn_buffer *slices = dn_plan_cut_evenly(plan, packed, ring);
    if (plan->rank == root) {
        for (int i = 0; i < ring; i++)
            dn_plan_send(plan, slices[i], dn_plan_ahead(plan, i + 1));
        dn_plan_wait(plan);
        return;
    }

    int place = dn_plan_ahead(plan, -root) - 1;
    int previous = dn_plan_ahead(plan, place == 0 ? -2 : -1);
    int next = dn_plan_ahead(plan, place == ring - 1 ? 2 : 1);
    dn_plan_receive(plan, slices[place], root);
    dn_plan_wait(plan);
    for (int round = 1; round < ring; round++) {
        dn_plan_receive(plan, slices[(place + ring - round) % ring], previous);
        dn_plan_send(plan, slices[(place + ring - round + 1) % ring], next);
        dn_plan_wait(plan);
    }
}

static void pass_by_doubling(dn_plan *plan, dn_buffer packed, int root)
{
    const dn_buffer *slices = dn_plan_cut_evenly(plan, packed, plan->size);
    dn_binomial_scatter(plan, slices, root);
    dn_doubling_allgather(plan, slices, root);
}

static void bcast_packed(dn_plan *plan, dn_buffer data, int root, void (*pass)(dn_plan *, dn_buffer, int))
{
    plan->takes_short_blocks = false;
    bool dense = dn_buffer_is_dense(&data);
    dn_buffer packed = dense ? dn_bytes(dn_buffer_start(&data), dn_buffer_size(&data))
                             : dn_plan_bytes(plan, dn_size_of(data));
    if (!dense && plan->rank == root)
        dn_plan_copy(plan, data, packed);
    pass(plan, packed, root);
    if (!dense && plan->rank != root)
        dn_plan_copy(plan, packed, data);
}

void dn_scatter_ring_bcast(dn_plan *plan, dn_buffer data, int root)
{
    bcast_packed(plan, data, root, pass_round_ring);
}

void dn_scatter_doubling_bcast(dn_plan *plan, dn_buffer data, int root)
{
    bcast_packed(plan, data, root, pass_by_doubling);
}
