/* ranks/affinity.h: the processors of a job's ranks on this host. */
#pragma once

#include "jobs/job.h"

/* Checks the spec against this host's processors, and fills in the job's cores and localities. */
bool affinity_prepare(job *self, const job_spec *spec, start_failure *failure);

/* Gives `room`, filled with the processors to bind the rank to. NULL if it is left to the kernel, as it
 * always is on a pretended topology. */
const dn_cpus *affinity_of(const job_spec *spec, const rank *self, int local_rank, dn_cpus *room);

/* Prints the line of --report-bindings. */
void affinity_report(const job_spec *spec, const rank *self, int local_rank);
