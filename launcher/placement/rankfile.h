/* placement/rankfile.h: Open MPI's rank files, which give each rank a host and processors.
 *
 * A line is "rank N=HOST slot=SLOTS". HOST may be "+nK", the job's host number K. SLOTS is a list of cores
 * such as "0,2-3", or of a socket's cores, as in "1:0-2" and "1:*"; ';' joins several. Each is counted from
 * 0, among those that the job may use. */
#pragma once

#include "placement/job_spec.h"

/* Replaces the spec's hosts with one entry for each rank, and fills in its slots. */
bool rankfile_read(job_spec *self, const char *path, start_failure *failure);

/* Finds slots on this host, counting hardware threads in place of cores if `unit` says so. False if one is
 * not there. */
bool rankfile_find_slots(const char *slots, dn_part_kind unit, dn_cpus *cpus);
