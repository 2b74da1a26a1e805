/* handlers/from_agents.h: mpiexec's side of the ranks that run on other hosts.
 *
 * An agent forwards what they say and do. mpiexec decides, by the same code as for its own ranks. */
#pragma once

#include "hosts/hosts.h"
#include "tunnels/tunnel.h"

/* These make a shell_listener. */
void serve_agent_frame(host *source, frame head, const char *payload, size_t size);
void serve_lost_agent(host *source, const char *reason);
