/* tunnels/shell.h: the remote shells, ssh or srun, through which mpiexec runs an agent on each other host.
 *
 * A host gets its shell when it is first needed, and keeps it until mpiexec ends or the host is
 * lost. */
#pragma once

#include "hosts/hosts.h"
#include "tunnels/tunnel.h"

#include <sys/types.h>

#define AGENT_OPTION "--serve-host"

typedef struct {
    void (*received)(host *source, frame head, const char *payload, size_t size);
    void (*lost)(host *source, const char *reason);
} shell_listener;

/* Says who hears from the agents. Call it before any shell is opened. */
void shells_prepare(shell_listener chosen);

/* Does nothing if the host has one already. */
void shell_open(host *target);

/* Does nothing if the host has no shell. */
void shell_send(host *target, frame head, const void *payload, size_t size);

/* To all hosts that have one. */
void shells_send(frame head);

/* Gives up the hosts that have not answered yet. */
void shells_stop_starting(void);

/* False if the child was no shell. */
bool shells_child_ended(pid_t child);

/* Tells all agents to exit, and waits a moment for their shells to follow. */
void shells_close(void);
