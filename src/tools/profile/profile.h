/* tools/profile/profile.h: where a job's time goes: `mpiexec --profile` and `--trace`.
 *
 * While dn_profiling is set, the entry point of each function that may communicate brackets its work with
 * dn_profile_enter and dn_profile_leave, and says in between what it moves. Any thread may call those.
 * Data that the call ignores has no type, and nothing else of it is looked at. */
#pragma once

#include "base/wait.h"
#include "coll/coll.h"
#include "object/comm.h"
#include "tools/observing.h"

/* Reads DUNLIN_PROFILE and DUNLIN_TRACE. It fails at once if rank 0 could not write one of the files. */
int dn_profile_start(void);

/* Collective over the job, of which `world` is a new group: rank 0 writes the files. */
void dn_profile_finish(dn_group *world);

/* `function` is such as "Send", and lasts. */
DN_COLD void dn_profile_enter(const char *function, const void *return_address);
DN_COLD void dn_profile_leave(void);

/* A rank may be MPI_PROC_NULL, and a source MPI_ANY_SOURCE. */
DN_COLD void dn_profile_send(const dn_comm *comm, int rank, const dn_buffer *data);
DN_COLD void dn_profile_fetch(const dn_comm *comm, int rank, const dn_buffer *data);
DN_COLD void dn_profile_source(const dn_comm *comm, int rank);
DN_COLD void dn_profile_start_requests(int count, dn_request *const *requests);

/* What goes to no rank in particular, as in a collective or a file access. */
DN_COLD void dn_profile_data(const dn_buffer *data);
DN_COLD void dn_profile_parts(const dn_parts *parts, int count);
