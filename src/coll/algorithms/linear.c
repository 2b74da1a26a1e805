/* Gather and scatter with a message between the root and each other rank, straight from and to the
 * user's buffers. Cost: p messages and n bytes at the root. These serve intercommunicators too. */
#include "coll/algorithms/algorithms.h"

void dn_linear_gather(dn_schedule *schedule, dn_buffer mine, const dn_row *blocks, int root)
{
    if (dn_schedule_is_root(schedule, root)) {
        for (int rank = 0; rank < schedule->size; rank++)
            if (rank != root)
                dn_schedule_receive(schedule, dn_row_block(blocks, rank), rank);
        if (root != MPI_ROOT)
            dn_schedule_copy(schedule, mine, dn_row_block(blocks, root));
    } else {
        dn_schedule_send(schedule, mine, root);
    }
    dn_schedule_wait(schedule);
}

void dn_linear_scatter(dn_schedule *schedule, const dn_row *blocks, dn_buffer mine, int root)
{
    if (dn_schedule_is_root(schedule, root)) {
        for (int rank = 0; rank < schedule->size; rank++)
            if (rank != root)
                dn_schedule_send(schedule, dn_row_block(blocks, rank), rank);
        if (root != MPI_ROOT)
            dn_schedule_copy(schedule, dn_row_block(blocks, root), mine);
    } else {
        dn_schedule_receive(schedule, mine, root);
    }
    dn_schedule_wait(schedule);
}
