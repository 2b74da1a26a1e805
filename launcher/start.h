/* start.h: starts the processes of a job. */
#pragma once

#include "job.h"

/* Call it once, before any job starts. */
void start_prepare(void);

/* Places and starts all of the plan's processes, for the rank that spawns them or for the command line
 * (NULL). The outcome is reported when every host has answered. After a failure, none of the processes is
 * left. */
void start_job(plan *plan, rank *spawner);
void report_start(rank *spawner, const start_failure *failure);

/* In an agent: starts the processes that share a host with `rank_here`. */
void start_part_of_job(const plan *plan, int key, int rank_here);
