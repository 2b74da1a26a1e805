#include "coll/state.h"

#include "base/hash.h"
#include "base/memory.h"
#include "coll/coll.h"

static void destroy(dn_comm *comm)
{
    free(comm->coll.state);
    comm->coll.state = NULL;
    if (comm->coll.twin)
        dn_comm_release(comm->coll.twin);
    comm->coll.twin = NULL;
}

/* Neighbouring tiers get different rings of slots, so that a leader's teams do not compete for one. */
void dn_streams_init(dn_stream *streams, const dn_hierarchy *hierarchy, uint64_t seed)
{
    for (int i = 0; i < hierarchy->level_count; i++) {
        const dn_level *level = &hierarchy->levels[i];
        dn_stream_init(&streams[i], level->team, dn_hash_pair(level->label, seed),
                       dn_hash(seed) + (uint64_t)level->tier);
    }
}

DN_COLD void dn_coll_make_state(dn_comm *comm)
{
    const dn_hierarchy *hierarchy = dn_group_hierarchy(comm->peer_group);
    struct dn_coll_state *state =
        dn_allocate(sizeof *state + (size_t)hierarchy->level_count * sizeof *state->streams);
    dn_streams_init(state->streams, hierarchy, comm->context);
    const dn_team *lowest = hierarchy->level_count > 0 ? hierarchy->levels[0].team : NULL;
    state->hierarchy = hierarchy;
    state->flat = lowest && lowest->size == comm->size && lowest->has_segments ? state->streams : NULL;
    comm->coll.state = state;
    comm->coll.destroy = destroy;
}

dn_comm *dn_nonblocking_twin(dn_comm *comm)
{
    if (dn_likely(comm->coll.twin))
        return comm->coll.twin;
    comm->coll.destroy = destroy;
    dn_comm *twin = dn_comm_alias(comm, dn_context_derive(comm->context, UINT64_C(1) << 62));
    twin->coll.owner = comm;
    if ((twin->topology = comm->topology))
        twin->topology->references++;
    return comm->coll.twin = twin;
}
