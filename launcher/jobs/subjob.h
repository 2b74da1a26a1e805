/* jobs/subjob.h: a job's ranks on one other host, as mpiexec sees them. A job lives until all of its subjobs
 * are over. */
#pragma once

#include "jobs/job.h"
#include "tunnels/tunnel.h"

typedef struct {
    dn_list_link link; /* in its host's list */
    job *job;
    host *host;
    bool started;
    bool is_over; /* it is kept only for the processes that its ranks have left behind */
} subjob;

/* Asks the agents to start the job's ranks, as soon as all of its hosts have been reached. */
void subjobs_start(job *owner, const job_spec *spec);
void subjobs_note_reached(host *place);

/* Ends the subjobs of a job that is still waiting for that. */
void subjobs_cancel(job *owner);

/* NULL if the job with that key has nothing on that host. */
subjob *subjob_find(const host *place, int key);

/* Sends a frame about a job to its hosts. In an agent it does nothing. */
void subjobs_tell(const job *owner, frame_kind kind);

void subjob_free(subjob *self);
void subjobs_free(const job *owner);
