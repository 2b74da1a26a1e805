/* The root deals the data out in a slice for each other rank, and those pass the slices round a ring.
 * Cost: p rounds, and n bytes into and out of each rank. Slices are cut in bytes, since ranks may use
 * different types. */
#include "coll/message/algorithms.h"

void dn_scatter_ring_bcast(dn_plan *plan, dn_buffer data, int root)
{
    bool dense = dn_buffer_is_dense(&data);
    dn_buffer packed = dense ? dn_bytes(dn_buffer_start(&data), dn_buffer_size(&data))
                             : dn_plan_bytes(plan, dn_size_of(data));
    int ring = plan->size - 1;
    const dn_buffer *slices = dn_plan_cut_evenly(plan, packed, ring);

    if (plan->rank == root) {
        if (!dense)
            dn_plan_copy(plan, data, packed);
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
    if (!dense)
        dn_plan_copy(plan, packed, data);
}
