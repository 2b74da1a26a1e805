/* placement/host_choice.h: settles which hosts a job has, and with how many slots. */
#pragma once

#include "placement/policy.h"

/* Whether a rank runs this mpiexec. The allocation and other launchers' variables then describe that rank's
 * job. */
bool is_nested(void);

/* Completes a spec: takes hosts from the allocation if a command line names none, applies the policy, and
 * gives each program without -n its number of processes. */
bool host_choice_settle(job_spec *self, placement_policy *policy, start_failure *failure);
