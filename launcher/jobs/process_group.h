/* jobs/process_group.h: a job's processes on this host: its process group, and ranks that have left that. */
#pragma once

#include "jobs/job.h"

void job_signal_here(job *self, int signal);
bool job_has_processes(const job *self);
