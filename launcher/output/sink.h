/* output/sink.h: the launcher's own standard output and standard error, which are named by their descriptors.
 *
 * A write waits for the reader, but heartbeats go on meanwhile, and a signal or the time limit ends it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* `failed` gets the errno of a write that fails for another reason than the reader's end. */
void sinks_prepare(void (*failed)(int reason));

/* Makes writes to a terminal nonblocking. Call it before anything is written. */
void sinks_reopen_terminal(void);

/* Writes at least one byte for `writer`. With a label, each line starts with it, and another writer's
 * unfinished line is ended first. Without one, no byte is added or changed. */
void sink_write(int sink, const void *writer, const char *label, const char *bytes, size_t size);

/* A broken sink has lost its reader, and drops what it is given. */
bool sink_is_broken(int sink);
void sink_break(int sink);

/* Prints a line of the launcher's own on standard error. An agent sends it to mpiexec. */
__attribute__((format(printf, 1, 2))) void say(const char *pattern, ...);

/* Adds whole lines, as they are, to what was said last. */
void say_more(const char *lines);
