/* options/spawn_keys.h: the info keys of MPI_Comm_spawn.
 *
 * A key with which the standard or another MPI changes placement, environment or output is obeyed or refused.
 * Any other is ignored, as the standard asks. */
#pragma once

#include "placement/policy.h"

/* For the spec's last program. Keys that concern the whole job go into `policy`. */
bool spawn_key_apply(job_spec *self, placement_policy *policy, const char *key, const char *value,
                     start_failure *failure);
