/* shell.h: the remote shells, ssh or srun, through which mpiexec runs an agent on each other host.
 *
 * A host gets its shell when a first frame is sent to it, and keeps it until mpiexec ends or the host is
 * lost. What comes back goes to remote.h. */
#pragma once

#include "channel.h"
#include "hosts.h"

#include <sys/types.h>

#define AGENT_OPTION "--serve-host"
#define USUAL_REMOTE_SHELL "ssh -x -T -o BatchMode=yes"

void shell_open(host *target);

/* Does nothing if the host has no shell. */
void shell_send(host *target, frame head, const void *payload, size_t size);

/* Gives up the hosts that have not answered yet. */
void shells_stop_starting(void);

/* False if the child was no shell. */
bool shells_child_ended(pid_t child);

/* Tells all agents to exit, and waits a moment for their shells to follow. */
void shells_close(void);
