#include "coll/state.h"

#include "base/hash.h"
#include "base/memory.h"
#include "coll/coll.h"

static void destroy(dn_comm *comm)
{
    dn_team_release(comm->coll.state->stream.team);
    dn_placement_free(comm->coll.state->placement);
    free(comm->coll.state);
    comm->coll.state = NULL;
    if (comm->coll.twin)
        dn_comm_release(comm->coll.twin);
    comm->coll.twin = NULL;
}

static dn_team *team_of(const dn_comm *comm)
{
    dn_peer **peers = dn_allocate((size_t)comm->size * sizeof *peers);
    for (int rank = 0; rank < comm->size; rank++)
        peers[rank] = dn_comm_peer(comm, rank);
    dn_team *team = dn_team_new(peers, comm->size, comm->rank);
    free(peers);
    return team;
}

DN_COLD void dn_coll_make_state(dn_comm *comm)
{
    bool inter = dn_comm_is_inter(comm);
    dn_team *team = inter ? NULL : team_of(comm);
    struct dn_coll_state *state = dn_allocate(sizeof *state);
    dn_stream_init(&state->stream, team, dn_hash(comm->context));
    state->placement = inter || team ? NULL : dn_placement_new(comm);
    comm->coll.state = state;
    comm->coll.destroy = destroy;
}

dn_comm *dn_nonblocking_twin(dn_comm *comm)
{
    if (dn_likely(comm->coll.twin))
        return comm->coll.twin;
    dn_coll_state_of(comm); /* whose end is the twin's */
    dn_comm *twin = dn_comm_alias(comm, dn_context_derive(comm->context, UINT64_C(1) << 62));
    twin->coll.owner = comm;
    if ((twin->topology = comm->topology))
        twin->topology->references++;
    return comm->coll.twin = twin;
}
