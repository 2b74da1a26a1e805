/* Ending a communicator together, so that no message on it is lost. */
#pragma once

#include "object/comm.h"

/* Collective. Returns when every message on the communicator that has a receive has been delivered, whether
 * or not the program still holds the requests. Then it sets `is_settled`: the others never will be.
 *
 * MPI_COMM_WORLD stands for all communicators within the job, and may be left unsettled (world_barrier.h). */
int dn_comm_settle(dn_comm *comm);

int dn_comm_disconnect(dn_comm *comm);
