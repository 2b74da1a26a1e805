/* tunnels/upstream.h: an agent's tunnel to its parent, and so to the mpiexec that runs the job.
 *
 * An agent is a copy of mpiexec on another host. It starts ranks and gives them their memory as any mpiexec
 * does, but decides nothing: it forwards what they say and do. Its jobs hold only this host's ranks. */
#pragma once

#include "tunnels/tunnel.h"

/* Makes this process an agent, whose tunnel is its standard input and output. */
void upstream_connect(tunnel_listener listener);
bool is_agent(void);

/* What is sent after this is dropped. */
void upstream_close(void);
bool upstream_is_open(void);

/* The number by which mpiexec knows this host. The first frame tells it. */
void upstream_set_host(int number);
int upstream_host(void);

/* A frame of this host; and one from a host behind it. */
void upstream_send(frame head, const void *payload, size_t size);
void upstream_send_text(frame head, const char *text);
void upstream_relay(frame head, const void *payload, size_t size);

void upstream_expect_silence(void);
