/* The barriers over the whole job, in MPI_Init and MPI_Finalize.
 *
 * On one node each is a tree of counters in the ranks' control blocks. That costs a short job less than a
 * first collective does, and lets a rank be dismissed. Across nodes it is the launcher's barrier or an
 * allreduce. Either way, a rank's work grows like the logarithm of the job's size. */
#pragma once

#include "transport/transport.h"

/* Each call is the next of at most DN_WORLD_BARRIERS. It sets `*flag` if any rank has set its own. */
int dn_world_barrier(bool *flag);

/* ---- For a job on one node that has come to a standstill ---- */

/* Whether the process is a rank of this job that MPI_Finalize holds. */
bool dn_world_barrier_holds(dn_name process);
bool dn_world_barrier_holds_any(void);

/* Lets all ranks through MPI_Finalize, now and later. A rank that finalizes early has often failed, and only
 * by going on can it say why, and give its exit status. */
void dn_world_barrier_dismiss(void);
bool dn_world_barrier_was_dismissed(void);
