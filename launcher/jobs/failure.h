/* jobs/failure.h: ending all jobs, after a failure or a signal. */
#pragma once

#include <stdbool.h>

/* Ends every job, in the steps of teardown.h. The first failure decides the exit status, and only it is
 * reported. It frees nothing before it returns. */
__attribute__((format(printf, 2, 3))) void fail(int status, const char *pattern, ...);

/* After a failure: moves the time at which the ranks get SIGTERM. */
void jobs_terminate_after(int milliseconds);

/* Passes the signal on, and kills the ranks when their grace time is over. These two may free jobs. */
void jobs_end_by_signal(int signal);
void jobs_kill(void);

/* Whether a rank's death by that signal may be mpiexec's own doing. A rank that is asked to end may die of
 * anything but SIGKILL. */
bool may_have_killed_by(int signal);
