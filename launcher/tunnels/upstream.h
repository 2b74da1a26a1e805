/* tunnels/upstream.h: an agent's tunnel to the mpiexec that runs the job.
 *
 * An agent is a copy of mpiexec on another host, which the first one reached through a remote shell. It
 * starts ranks and gives them their memory as any mpiexec does, but decides nothing: it forwards what they
 * say and do. Its jobs hold only this host's ranks. */
#pragma once

#include "tunnels/tunnel.h"

/* Makes this process an agent, whose tunnel is its standard input and output. */
void upstream_connect(tunnel_listener listener);
bool is_agent(void);

void upstream_send(frame head, const void *payload, size_t size);
void upstream_send_text(frame head, const char *text);
void upstream_expect_silence(void);
