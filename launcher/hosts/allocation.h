/* hosts/allocation.h: the hosts that a batch system has given to the job in which mpiexec runs. */
#pragma once

#include "hosts/host_list.h"

typedef enum { NO_SCHEDULER, SLURM, PBS, LSF, GRID_ENGINE } scheduler;

scheduler allocation_scheduler(void);

/* Whether only the processes of one Slurm step can talk to each other, as on a node with Slingshot. */
bool allocation_needs_one_step(void);

/* The file that lists the hosts, if they come from one; or NULL. A container may not have it. */
const char *allocation_file(void);

/* Fills an empty list, which stays so outside an allocation. */
bool allocation_read(host_list *self, start_failure *failure);
