/* placement.h: which host runs each rank. */
#pragma once

#include "plan.h"

/* Completes a plan from the command line: takes hosts from Slurm if it names none, applies -ppn, and gives
 * each program without -n its number of processes. */
bool placement_settle(plan *self, start_failure *failure);

/* Fills in the plan's places. A program without hosts goes to those with the most free slots, and for choice
 * to `home`. */
bool placement_choose(plan *self, host *home, start_failure *failure);
