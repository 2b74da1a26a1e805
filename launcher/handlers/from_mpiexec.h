/* handlers/from_mpiexec.h: what an agent does with the frames of the mpiexec that runs the job. */
#pragma once

#include "tunnels/tunnel.h"

/* Two parts of a tunnel_listener. Losing mpiexec is also an agent's usual end: it kills its ranks, and exits.
 */
void serve_mpiexec_frame(void *unused, frame head, const char *payload, size_t size);
_Noreturn void serve_lost_mpiexec(void *unused, const char *reason);
