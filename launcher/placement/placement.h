/* placement/placement.h: which host runs each rank. */
#pragma once

#include "placement/job_spec.h"

/* Fills in the spec's host numbers. A program without hosts goes to those with the most free slots, and to
 * `home` if it has room. */
bool placement_choose(job_spec *self, host *home, start_failure *failure);
