/* output/input.h: standard input for the one rank that reads it.
 *
 * A file or a pipe is handed down as it is. A terminal is forwarded, since only its foreground process group
 * may read it; and so is all input to another host. One piece at a time is on its way. */
#pragma once

#include "hosts/hosts.h"

/* A descriptor for that rank, which the caller closes. */
int input_open(void);

/* In mpiexec: reads the next piece, and sends it to the rank's host. */
void input_read_for(host *destination);

/* On that host: writes the piece to the rank, and then asks for the next. An empty one ends the input. */
void input_deliver(const char *bytes, size_t size);
