#include "comm/disconnect.h"

#include "base/error.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/spawn.h"
#include "comm/world_barrier.h"
#include "p2p/buffered.h"
#include "p2p/ending.h"

/* Afterwards, every message that a member has sent has reached its receiver. `*has_unmatched` says whether,
 * of some, only the request to send (RTS) may have. Only the world's barrier can tell that none is left. */
static int deliver(dn_comm *comm, bool *has_unmatched)
{
    *has_unmatched = dn_p2p_flush(comm) || comm != dn_world;
    dn_try(comm == dn_world ? dn_world_barrier(has_unmatched) : dn_barrier(comm, DN_BLOCKING));
    dn_p2p_absorb();
    return MPI_SUCCESS;
}

int dn_comm_settle(dn_comm *comm)
{
    bool has_unmatched = false;
    dn_try(deliver(comm, &has_unmatched));
    /* Each RTS that has a receive is now matched, and its sender must stay until the data has moved. */
    if (has_unmatched)
        dn_try(deliver(comm, &has_unmatched));
    comm->is_settled = comm != dn_world || !dn_world_barrier_was_dismissed();
    return MPI_SUCCESS;
}

/* A job is detached when the last group that holds one of its processes goes. */
int dn_comm_disconnect(dn_comm *comm)
{
    if (comm != dn_world && comm != dn_self) {
        dn_try(dn_comm_settle(comm));
        dn_send_buffer_abandon(&comm->send_buffer);
        dn_p2p_release_finished();
    }
    dn_try(dn_comm_free(comm));
    dn_parents_note_disconnection();
    return MPI_SUCCESS;
}
