/* Spawning. The root opens a port and has the launcher start the job; the parents then accept at that port,
 * and the children connect to it as they start up. */
#pragma once

#include "object/comm.h"

/* The arguments of MPI_Comm_spawn_multiple that matter at the root only. */
typedef struct {
    int count;
    char *const *commands;
    char **const *arguments; /* or NULL */
    const int *processes;
    dn_info *const *infos;
} dn_programs;

/* `codes`, unless it is NULL, gets the outcome once for each process asked for. */
int dn_comm_spawn(const dn_programs *programs, int root, dn_comm *comm, dn_comm **result, int *codes);

/* In a spawned job, connects to the parents. All of `world` call it, once. It takes over the group. */
int dn_parents_connect(dn_group *world);

/* NULL in a job that was not spawned, and once the user has freed it. It gives no reference. */
dn_comm *dn_parents(void);

/* Call before the user's free of any communicator. */
void dn_parents_forget(dn_comm *comm);

/* Call it after each MPI_Comm_disconnect. Once no communicator links this process with its parents' jobs, its
 * failure no longer ends them. */
void dn_parents_note_disconnection(void);
