/* The record of a communicator. comm/create.h makes communicators. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/map.h"
#include "object/group.h"
#include "object/info.h"
#include "object/scope.h"
#include "object/session.h"
#include "object/topology.h"
#include "transport/transport.h"

typedef struct dn_comm dn_comm;

struct dn_comm {
    dn_scope scope;
    dn_context context;
    int rank, size;
    /* Those that the ranks in sends address: `group`, or the remote group of an intercommunicator. */
    int peer_count;
    dn_peer_slots peers; /* a copy of the group's, which saves each send a load */
    dn_group *peer_group;
    dn_group *group;
    dn_group *remote_group; /* NULL in an intracommunicator */
    dn_comm *local;         /* of an intercommunicator: a private intracommunicator of its local group */
    dn_topology *topology;
    dn_session *session;                /* NULL in the world model */
    struct dn_send_buffer *send_buffer; /* p2p's, for buffered sends */
    uint64_t creations;                 /* how many contexts have been derived from this one */
    dn_map_entry entry;                 /* among all that exist, by context */
    atomic_uint assertions;             /* the hints that are set to true, one bit each */
    atomic_bool is_settled;             /* see comm/disconnect.h */

    /* coll's, all zero at first. `destroy` runs when the last reference goes, on any thread. */
    struct {
        uint64_t sequence;
        uint64_t fingerprint; /* of the latest call */
        struct dn_coll_state *state;
        dn_comm *twin, *owner; /* see dn_nonblocking_twin; the owner is not held */
        void (*destroy)(dn_comm *comm);
    } coll;
};

/* The predefined communicators. They are for use only while dn_comms_are_in_use. */
extern dn_comm dn_world_comm, dn_self_comm;
#define dn_world (&dn_world_comm)
#define dn_self (&dn_self_comm)

/* It makes the peer. To learn only who or where a rank is, use dn_comm_peer_name. */
DN_INLINE dn_peer *dn_comm_peer(const dn_comm *comm, int rank)
{
    dn_peer *peer = dn_peer_in_slot(comm->peers, rank);
    return dn_likely(peer) ? peer : dn_group_fill_slot(comm->peer_group, rank);
}

static inline dn_name dn_comm_peer_name(const dn_comm *comm, int rank)
{
    return dn_group_name(comm->peer_group, rank);
}

static inline bool dn_comm_is_inter(const dn_comm *comm)
{
    return comm->remote_group != NULL;
}

static inline dn_comm *dn_comm_retain(dn_comm *comm)
{
    dn_scope_retain(&comm->scope);
    return comm;
}

static inline void dn_comm_release(dn_comm *comm)
{
    dn_scope_release(&comm->scope);
}

/* A context that depends on both arguments, and is as unlikely to be in use as a random one. It keeps
 * the VCI of `parent`. */
dn_context dn_context_derive(dn_context parent, uint64_t salt);

/* A context that depends on `parent`, and on the members of `group` and their order. */
dn_context dn_group_context(const dn_group *group, dn_context parent);

/* A context that no other process, and no other call, comes up with. It is on the main VCI. */
dn_context dn_context_fresh(void);

/* The context for the next communicator that all of `parent` make together. Successive ones take the
 * VCIs in turn. */
static inline dn_context dn_comm_next_context(dn_comm *parent)
{
    dn_context context = dn_context_derive(parent->context, ++parent->creations);
    return dn_context_on_vci(context, dn_context_vci(context) + parent->creations);
}

/* Makes a communicator, with no communication: all its members must pass the same context, which moves to the
 * main VCI unless its own leads to them all. It takes over the caller's references to the groups.
 * `remote_group` is NULL for an intracommunicator. The error handler is that of `parent`, or with NULL the
 * initial one. */
dn_comm *dn_comm_new(dn_group *group, dn_group *remote_group, dn_context context, dn_comm *parent);

/* The same members and error handler in another context. */
dn_comm *dn_comm_alias(dn_comm *comm, dn_context context);

/* Brings MPI_COMM_WORLD and MPI_COMM_SELF to life, taking over the groups, and ends their use. */
void dn_comms_start(dn_group *world, dn_group *self);
void dn_comms_stop(void);

static inline bool dn_comms_are_in_use(void)
{
    return dn_handle_is_valid((uintptr_t)MPI_COMM_SELF, DN_KIND_COMM);
}

/* The communicator that a context belongs to, in any subcontext, with a reference; or NULL. */
dn_comm *dn_comm_find(dn_context context);

/* Shows `visit` each group of a communicator that has members in other jobs, perhaps more than once. It must
 * neither make nor release a communicator. */
void dn_comms_visit_groups(void (*visit)(const dn_group *group, void *subject), void *subject);

int dn_comm_compare(const dn_comm *first, const dn_comm *second);

/* dn_attribute_get, with the predefined keys. */
int dn_comm_get_attribute(dn_comm *comm, int keyval, void **value, bool *found);

/* The standard's assertions are remembered and reported; other hints are ignored. */
void dn_comm_set_info(dn_comm *comm, const dn_info *info);
dn_info *dn_comm_get_info(const dn_comm *comm);
