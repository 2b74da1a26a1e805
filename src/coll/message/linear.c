/* Gather and scatter with a message between the root and each other rank, straight from and to the
 * user's buffers. Cost: p messages and n bytes at the root. These serve intercommunicators too. */
#include "coll/message/algorithms.h"

void dn_linear_gather(dn_plan *plan, dn_buffer mine, const dn_buffer *blocks, int root)
{
    if (dn_plan_is_root(plan, root)) {
        for (int rank = 0; rank < plan->size; rank++)
            if (rank != root)
                dn_plan_receive(plan, blocks[rank], rank);
        if (root != MPI_ROOT)
            dn_plan_copy(plan, mine, blocks[root]);
    } else {
        dn_plan_send(plan, mine, root);
    }
    dn_plan_wait(plan);
}

void dn_linear_scatter(dn_plan *plan, const dn_buffer *blocks, dn_buffer mine, int root)
{
    if (dn_plan_is_root(plan, root)) {
        for (int rank = 0; rank < plan->size; rank++)
            if (rank != root)
                dn_plan_send(plan, blocks[rank], rank);
        if (root != MPI_ROOT)
            dn_plan_copy(plan, blocks[root], mine);
    } else {
        dn_plan_receive(plan, mine, root);
    }
    dn_plan_wait(plan);
}
