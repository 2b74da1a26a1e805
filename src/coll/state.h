/* What collectives know of a communicator. It is made at the first of them, without a message. */
#pragma once

#include "coll/placement.h"

struct dn_coll_state {
    dn_stream stream;
    dn_placement *placement;
};

void dn_coll_make_state(dn_comm *comm);

static inline struct dn_coll_state *dn_coll_state_of(dn_comm *comm)
{
    if (dn_unlikely(!comm->coll.state))
        dn_coll_make_state(comm);
    return comm->coll.state;
}

/* NULL, on all ranks alike, unless this is an intracommunicator of several ranks that share segments. */
static inline const dn_team *dn_comm_team(dn_comm *comm)
{
    return dn_coll_state_of(comm)->stream.team;
}

/* NULL, on all ranks alike, unless this is an intracommunicator on several nodes. */
static inline dn_placement *dn_comm_placement(dn_comm *comm)
{
    return dn_coll_state_of(comm)->placement;
}
