/* ranks/survey.h: printing what each rank is doing.
 *
 * A rank has no signal handler and no thread of Dunlin's, so only one that waits or polls inside MPI can
 * speak for itself. Of the others, the kernel of their host tells whether they run, sleep or are stopped. */
#pragma once

#include "jobs/job.h"

/* Prints the survey once the ranks have had time to answer, and gives that time in milliseconds. */
int survey_start(void);

/* Asks one rank of this host, and looks at its process. */
void survey_inspect(rank *self);

/* Serve the lines that come back. */
void survey_note_process(rank *self, const char *line);
void survey_note_statement(rank *self, const char *line);
