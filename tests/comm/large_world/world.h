/* A world of 100,000 ranks, of which only this process is real.
 *
 * It runs the whole library, unchanged. What is pretended lies outside: the launcher at the other end of
 * PMI_FD, and the ranks behind a libfabric that has no network. So a real provider's memory is not counted.
 */
#pragma once

#include "transport/net_address.h"

/* The real rank is a leaf in the trees of collectives, so it speaks before it listens. */
enum { WORLD_SIZE = 100000, REAL_RANK = 77777 };

/* Call both before MPI_Init. The real rank has a node to itself, since nobody could answer in its shared
 * memory. The other nodes have up to `ranks_per_node`. */
void start_launcher(int ranks_per_node);
void start_absent_ranks(void);

/* How many absent ranks have a connection with the real one. */
int count_contacts(void);

/* An absent rank's key is its rank, so each packet says whom it is for. */
static inline dn_net_address address_of_absent(int rank, dn_net_address real)
{
    real.name = dn_name_of(dn_name_job(real.name), rank);
    real.key = (uint64_t)rank;
    return real;
}
