/* What collectives keep for a communicator. It is made at the first of them, without a message. */
#pragma once

#include "coll/hierarchy.h"

struct dn_coll_state {
    const dn_hierarchy *hierarchy; /* of the group that its ranks address */
    dn_stream *flat;               /* if one team with segments has all the ranks, its stream */
    dn_stream streams[];           /* by the number of the level */
};

void dn_coll_make_state(dn_comm *comm);

static inline struct dn_coll_state *dn_coll_state_of(dn_comm *comm)
{
    if (dn_unlikely(!comm->coll.state))
        dn_coll_make_state(comm);
    return comm->coll.state;
}

/* Starts a stream for each level. `seed` must be the same on all ranks, and used only once. */
void dn_streams_init(dn_stream *streams, const dn_hierarchy *hierarchy, uint64_t seed);

/* NULL, on all ranks alike, unless this is an intracommunicator on several nodes. */
static inline const dn_placement *dn_comm_placement(dn_comm *comm)
{
    if (dn_comm_is_inter(comm))
        return NULL;
    const dn_placement *machines = &dn_group_hierarchy(comm->group)->machines;
    return machines->nodes > 1 ? machines : NULL;
}
