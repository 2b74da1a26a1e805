/* agent.h: mpiexec as the agent of another, on a host that the other reached through a remote shell.
 *
 * An agent starts ranks and gives them their memory as any mpiexec does, but decides nothing: it relays what
 * they say and do. Its jobs hold only this host's ranks. When its channel ends or falls silent, it exits, and
 * the kernel kills them. */
#pragma once

#include "channel.h"

_Noreturn void agent_run(void);
bool is_agent(void);

void agent_send(frame head, const void *payload, size_t size);
void agent_send_text(frame head, const char *text);
