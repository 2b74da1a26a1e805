/* A message to and from each neighbour, all at once. Cost: one round. */
#include "coll/algorithms/algorithms.h"

void dn_neighbor_exchange(dn_schedule *schedule, const dn_row *send, const dn_row *receive)
{
    const dn_topology *topology = schedule->comm->topology;

    /* What is sent downwards arrives from above. In a periodic dimension of size 1 or 2 both neighbours
     * are one rank, whose messages match in order, so a grid's receives are posted above first. */
    int swap = topology->kind == MPI_CART;
    for (int i = 0; i < topology->sources.count; i++)
        dn_schedule_receive(schedule, dn_row_block(receive, i ^ swap), topology->sources.ranks[i ^ swap]);
    for (int i = 0; i < topology->destinations.count; i++)
        dn_schedule_send(schedule, dn_row_block(send, i), topology->destinations.ranks[i]);
    dn_schedule_wait(schedule);
}
