/* start.h: starts the processes of a job. */
#pragma once

#include "command.h"

/* Call it once, before any job starts. */
void start_prepare(void);

/* Starts all of the plan's processes. If it cannot, it kills those that it started and returns false. */
bool start_job(const plan *plan, start_failure *failure);
