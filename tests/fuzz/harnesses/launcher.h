/* mpiexec for a harness: all but the parts that start processes and shells, and end them. */
#pragma once

#include "harness.h"
#include "jobs/job.h"
#include "tunnels/tunnel.h"

/* Whether the launcher has given up the job since launcher_reset. */
extern bool has_failed;

/* A job with a rank on each of the hosts in a list. Its ranks of this host count as running. */
job *launcher_make_job(const char *list);

/* That of the job's first other host, which is not connected yet. */
tunnel *launcher_first_tunnel(void);

/* Writes to a pipe, and runs the launcher's loop until it has read all or has closed its end. */
void launcher_feed(int pipe, input bytes);

/* Closes a pipe, and lets the launcher see that. */
void launcher_hang_up(int pipe);

/* Loses the other hosts, ends the ranks of this one, checks that no job is left, and forgets all hosts. */
void launcher_reset(void);
