/* mpiexec for a harness: all but the parts that start processes and shells, and end them. */
#pragma once

#include "harness.h"
#include "jobs/job.h"

/* Whether the launcher has given up the job since launcher_reset. */
extern bool has_failed;

/* A job with a rank on each of the hosts in a list. Its ranks of this host count as running. */
job *launcher_make_job(const char *list);

/* Writes to a pipe, and runs the launcher's loop until it has read all or has closed its end. */
void launcher_feed(int pipe, input bytes);

/* Closes a pipe, and lets the launcher see that. */
void launcher_hang_up(int pipe);

/* Ends the ranks of this host, checks that no job is left, and forgets all hosts. */
void launcher_reset(void);
