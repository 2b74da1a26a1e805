/* handlers/from_agents.h: what comes up the tree.
 *
 * An agent forwards what its ranks say and do, and what its children forward. mpiexec decides, by the same
 * code as for its own ranks. */
#pragma once

#include "hosts/hosts.h"
#include "tunnels/tunnel.h"

/* For a reach_listener, in mpiexec. */
void serve_agent_frame(frame head, const char *payload, size_t size);
void serve_lost_agent(host *source, const char *reason);

/* For a tree_listener, in an agent. */
void relay_agent_frame(frame head, const char *payload, size_t size);
