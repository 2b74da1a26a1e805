/* output.h: passes the ranks' output on in whole lines, and a terminal's input on to one rank. */
#pragma once

#include "events.h"

#include <stddef.h>

/* One rank's standard output or standard error. */
typedef struct {
    watch pipe;
    int sink;       /* the launcher's descriptor to which it goes */
    char *label;    /* or NULL */
    char *held;     /* the start of an unfinished line */
    size_t length;  /* of `held` */
    timer patience; /* runs while something is held */
    callback ended;
} stream;

/* Takes over `pipe` and `label`. `ended` is called when the last writer has closed the pipe. */
void stream_open(stream *self, int pipe, int sink, char *label, callback ended);

/* Passes on what is in the pipe now, even an unfinished line. */
void stream_drain(stream *self);

/* Drains it too. Closing one that is closed, or was never opened, does nothing. */
void stream_close(stream *self);

/* Whether standard output or standard error has lost its reader. */
bool output_is_broken(void);

/* Prints a line of the launcher's own on standard error. */
__attribute__((format(printf, 1, 2))) void say(const char *pattern, ...);

/* A descriptor for the rank that reads standard input; the caller closes it. A file or a pipe is handed down
 * as it is. A terminal is relayed, since only its foreground process group may read it. */
int input_open(void);
