/* tunnels/call.h: tunnels over TCP, for agents that a scheduler starts all at once or without any input.
 *
 * Such an agent listens until its parent has called. Both derive the port, and a key, from a secret in their
 * environment and a tag on their command line, so no agent need report where it is. Each end proves that it
 * has the key before anything else is sent. What follows is not encrypted.
 *
 * The caller is a process that stands in for a remote shell, so it may block. */
#pragma once

#define SECRET_VARIABLE "DUNLIN_CALL_SECRET"

/* pbs_tmrsh passes on no variable, but PBS gives this secret of the job to all of its tasks. */
#define PBS_SECRET_VARIABLE "PBS_JOBCOOKIE"

/* Makes the parent's call this process's standard input and output, or exits. */
void call_await(const char *tag);

/* Calls until the agent answers, and then joins it to standard input and output. */
_Noreturn void call_host(const char *tag, const char *name);
