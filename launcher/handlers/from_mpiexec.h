/* handlers/from_mpiexec.h: what an agent does with the frames of the mpiexec that runs the job. */
#pragma once

#include "tunnels/tunnel.h"

/* These make a tunnel_listener. An agent that loses its parent kills its ranks; that is also its usual end.
 */
void serve_mpiexec_frame(void *unused, frame head, const char *payload, size_t size);
void serve_lost_mpiexec(void *unused, const char *reason);
