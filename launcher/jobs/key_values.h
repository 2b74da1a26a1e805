/* jobs/key_values.h: PMI's store of keys and values, for programs that are built with other MPI libraries. */
#pragma once

#include "jobs/job.h"

/* These serve the commands put and get. */
void key_values_put(rank *asker, const char *line);
void key_values_get(rank *asker, const char *line);

void key_values_free(job *owner);
