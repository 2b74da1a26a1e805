/* ranks/start.h: starts the processes of a job. */
#pragma once

#include "jobs/job.h"

/* Places and starts all of the spec's processes, for the rank that spawns them or for the command line
 * (NULL). The outcome is reported when every host has answered. After a failure, none of the processes is
 * left. */
void start_job(job_spec *spec, rank *spawner);

/* In an agent: starts the processes that share a host with `rank_here`. */
void start_subjob(const job_spec *spec, int key, int rank_here);

/* Makes a job of the one process at the other end of the socket, which somebody else has started. */
void job_adopt(int socket);
