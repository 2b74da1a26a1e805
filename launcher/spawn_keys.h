/* spawn_keys.h: the info keys of MPI_Comm_spawn.
 *
 * A key with which the standard or another MPI changes placement, environment or output is obeyed or refused.
 * Any other is ignored, as the standard asks. */
#pragma once

#include "layout.h"

/* For the plan's last program. Keys that concern the whole job go into `layout`. */
bool spawn_key_apply(plan *self, layout_request *layout, const char *key, const char *value,
                     start_failure *failure);
