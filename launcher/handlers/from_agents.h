/* handlers/from_agents.h: mpiexec's side of the ranks that run on other hosts.
 *
 * An agent forwards what they say and do. All decisions are made here, by the same code as for local ranks.
 */
#pragma once

#include "hosts/hosts.h"
#include "tunnels/tunnel.h"

/* The two halves of a shell_listener. */
void serve_agent_frame(host *source, frame head, const char *payload, size_t size);
void serve_lost_agent(host *source, const char *reason);
