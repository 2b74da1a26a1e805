/* remote.h: mpiexec's side of the ranks that run on other hosts.
 *
 * An agent (agent.h) starts them and relays what they say and do. All decisions are made here, by the same
 * code as for local ranks. */
#pragma once

#include "channel.h"
#include "job.h"

/* Asks each other host of the plan to start its part of the job. Each answers through job_part_started. */
void remote_start(job *owner, const plan *plan);

/* Sends a frame about a job to the hosts that still have some of it. */
void remote_tell(const job *owner, frame_kind kind);
void remote_forget(const job *owner);

/* For all jobs. */
void remote_signal(int signal);
void remote_let_save(void);

/* What shell.h reports. */
void remote_receive(host *source, frame head, const char *payload, size_t size);
void remote_lost(host *source, const char *reason);
