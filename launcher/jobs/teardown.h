/* jobs/teardown.h: how a job comes to its end. Any of these may free jobs.
 *
 * A job is over when its ranks have ended and all that they started has closed its output. Whatever still
 * runs then is killed, unless the job has succeeded. */
#pragma once

#include "jobs/job.h"

/* Ranks often fail together, and the one that explains why may be the last. So after a failure the others get
 * a moment to exit by themselves, then SIGTERM and time to clean up, then SIGKILL. In milliseconds: */
enum { TIME_TO_EXIT = 200, TIME_TO_CLEAN_UP = 1000 };

void job_destroy_if_over(job *self);
void jobs_destroy_if_over(void);

/* One of a job's outputs has been closed; or nothing of the job is left on another host. */
void job_output_ended(void *subject);
void job_host_ended(job *self, const host *place);

/* Frees the job, and lets the processes that its ranks have left behind run on. */
void job_release(job *self);

/* Signals all jobs: on all hosts, or in an agent on its own. */
void jobs_signal(int signal);

/* From now on a job is not over while it has processes: a script often dies of a signal at once, while the
 * program that it runs goes on to save its state. */
void jobs_let_save(void);

/* Kills its processes on all hosts. */
void job_abandon(job *self);
void job_abandon_after(job *self, int milliseconds);

/* Ends it, and the jobs that stem from it, in the steps that follow a failure. */
void job_end_with_descendants(const job *self);
