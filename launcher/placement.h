/* placement.h: which host runs each rank. */
#pragma once

#include "layout.h"

/* Whether a rank runs this mpiexec. The allocation and other launchers' variables then describe that rank's
 * job. */
bool is_nested(void);

/* Completes a plan: takes hosts from Slurm if a command line names none, applies the layout, and gives each
 * program without -n its number of processes. */
bool placement_settle(plan *self, layout_request *layout, start_failure *failure);

/* Fills in the plan's places. A program without hosts goes to those with the most free slots, and for choice
 * to `home`. */
bool placement_choose(plan *self, host *home, start_failure *failure);
