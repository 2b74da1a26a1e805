/* transport/liveness.h: whether a peer is still there. Any thread may call these. */
#pragma once

#include "transport/transport.h"

/* A process that has ended has either finalized first, or died. Of a remote one that is lost, neither is
 * known. In doubt, it lives. */
typedef enum { DN_LIVES, DN_FINISHED, DN_DIED, DN_LOST } dn_fate;

/* Takes a few system calls, and so also sees a local peer that was killed. */
dn_fate dn_peer_fate(const dn_peer *peer);

/* Tells local peers whether this process has MPI in use. */
void dn_liveness_set_active(bool active);
