/* output/output.h: passes the ranks' output on in whole lines. */
#pragma once

#include "support/events.h"

/* One rank's standard output or standard error. */
typedef struct {
    watch pipe;
    int sink;           /* the launcher's descriptor to which it goes */
    char *label;        /* or NULL */
    char *held;         /* the start of an unfinished line */
    size_t length;      /* of `held` */
    timer prompt_delay; /* runs while something is held */
    callback ended;
    int job, rank; /* under which an agent forwards it */
} rank_output;

/* Takes over `pipe`, for an output whose sink, label, job and rank are set. `ended` is called when the last
 * writer has closed the pipe. */
void output_open(rank_output *self, int pipe, callback ended);

/* Passes on what an agent has forwarded. False if the sink has lost its reader. */
bool output_pass_on(const rank_output *self, const char *bytes, size_t size);

/* Passes on what is in the pipe now, even an unfinished line. */
void output_drain(rank_output *self);

/* Drains it too. Closing one that is closed, or was never opened, does nothing. */
void output_close(rank_output *self);
