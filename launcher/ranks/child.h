/* ranks/child.h: starts the process of one rank. */
#pragma once

#include "jobs/job.h"
#include "ranks/command.h"

/* Call it once, before any rank starts. */
void children_prepare(void);

/* The job must have its first world and its lifeline. Without `cpus`, the rank is not bound. */
bool child_start(rank *self, int local_rank, const command *command, const dn_cpus *cpus, bool reads_input,
                 start_failure *failure);
