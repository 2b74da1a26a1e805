/* ranks/verdict.h: what it means for a job when its ranks start, join, abort or end.
 *
 * Each of these may end every job. */
#pragma once

#include "jobs/job.h"

/* Tells the rank that has spawned how that went. Without one, a failure ends the launcher. */
void report_start(rank *spawner, const start_failure *failure);

/* A host has started its ranks; or, with a failure, has not. A failure may free the job. */
void job_host_started(job *self, const start_failure *failure);

void rank_join(rank *self, pid_t holder);
void rank_abort(rank *self, int status);
void rank_report_rival(rank *self); /* a second MPI program, beside the one that holds the rank */

/* With this wait status. It may free the job. */
void rank_ended(rank *self, int how);

/* All ranks wait. Another thread might yet serve them, so they are given up only if a rank has failed. */
void jobs_stand_still(void);
