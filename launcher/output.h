/* output.h: passes the ranks' output on in whole lines, and standard input on to one rank. */
#pragma once

#include "events.h"
#include "hosts.h"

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
    int job, rank; /* under which an agent relays it */
} stream;

/* Takes over `pipe`, for a stream whose sink, label, job and rank are set. `ended` is called when the last
 * writer has closed the pipe. */
void stream_open(stream *self, int pipe, callback ended);

/* Passes on what an agent has relayed. False if the sink has lost its reader. */
bool stream_pass_on(const stream *self, const char *bytes, size_t size);

/* Passes on what is in the pipe now, even an unfinished line. */
void stream_drain(stream *self);

/* Drains it too. Closing one that is closed, or was never opened, does nothing. */
void stream_close(stream *self);

/* Call before anything is passed on. */
void output_prepare(void);

/* Whether standard output or standard error has lost its reader. */
bool output_is_broken(void);
void output_break(int sink);

/* Prints a line of the launcher's own on standard error. */
__attribute__((format(printf, 1, 2))) void say(const char *pattern, ...);

/* Adds whole lines, as they are, to what was said last. */
void say_more(const char *lines);

/* A descriptor for the rank that reads standard input; the caller closes it. A file or a pipe is handed down
 * as it is. A terminal is relayed, since only its foreground process group may read it; and so is all input
 * to another host. */
int input_open(void);

/* The two halves of the relay: reads the next piece and sends it to a host, and takes one there. */
void input_read_for(host *destination);
void input_deliver(const char *bytes, size_t size);
