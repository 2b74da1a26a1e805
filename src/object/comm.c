#include "object/comm.h"

#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/handle.h"
#include "base/hash.h"
#include "base/lock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "object/error_code.h"
#include "progress/observer.h"

dn_comm dn_world_comm, dn_self_comm;

/* The last reference to a communicator may go on any thread, at any thread level. */
static dn_map all_comms;
static dn_lock all_comms_lock;

dn_context dn_context_derive(dn_context parent, uint64_t salt)
{
    return dn_context_on_vci(dn_hash_pair(parent, salt) / DN_SUBCONTEXT_COUNT * DN_SUBCONTEXT_COUNT,
                             dn_context_vci(parent));
}

dn_context dn_group_context(const dn_group *group, dn_context parent)
{
    const dn_names *names = &group->names;
    uint64_t digest = dn_hash_pair(names->first, (uint64_t)names->stride << 32 | (uint64_t)group->size);
    for (int rank = 0; names->table && rank < group->size; rank++)
        digest = dn_hash(digest ^ names->table[rank]);
    return dn_context_derive(parent, digest);
}

dn_context dn_context_fresh(void)
{
    static _Atomic uint64_t count;
    return dn_context_on_vci(dn_context_derive(dn_this_peer->name, ++count), DN_MAIN_VCI);
}

/* Whether all members are ranks of this job on this node. */
static bool are_all_local(const dn_group *group)
{
    if (group->other_job_count > 0 || group->size > dn_local_count)
        return false;
    for (int rank = 0; dn_multi_node && rank < group->size; rank++)
        if (!dn_name_is_local(dn_group_name(group, rank)))
            return false;
    return true;
}

static void set_members(dn_comm *comm, dn_group *group, dn_group *remote_group, dn_context context)
{
    dn_group *addressed = remote_group ? remote_group : group;
    if (!dn_name_has_vcis(dn_this_peer->name) || !are_all_local(group) ||
        (remote_group && !are_all_local(remote_group)))
        context = dn_context_on_vci(context, DN_MAIN_VCI);
    dn_vci_open(dn_context_vci(context));
    comm->context = context;
    comm->rank = group->rank;
    comm->size = group->size;
    comm->peer_count = addressed->size;
    comm->peers = addressed->peers;
    comm->peer_group = addressed;
    comm->group = group;
    comm->remote_group = remote_group;
    comm->session = group->session;
    dn_lock_insist(&all_comms_lock);
    dn_map_add(&all_comms, &comm->entry, context / DN_SUBCONTEXT_COUNT);
    dn_lock_release(&all_comms_lock);
}

dn_comm *dn_comm_find(dn_context context)
{
    dn_comm *found = NULL;
    dn_lock_insist(&all_comms_lock);
    for (dn_map_entry *entry = dn_map_find(&all_comms, context / DN_SUBCONTEXT_COUNT); entry && !found;
         entry = dn_map_find_next(entry)) {
        dn_comm *comm = dn_container_of(entry, dn_comm, entry);
        if (dn_scope_is_permanent(&comm->scope) || dn_object_retain_if_alive(&comm->scope.object))
            found = comm;
    }
    dn_lock_release(&all_comms_lock);
    return found;
}

typedef struct {
    void (*visit)(const dn_group *group, void *subject);
    void *subject;
} group_visitor;

/* An intercommunicator's own group is also that of its `local`, so it is not left out. */
static void show_peer_group(dn_map_entry *entry, void *subject)
{
    const group_visitor *visitor = subject;
    const dn_group *group = dn_container_of(entry, dn_comm, entry)->peer_group;
    if (group->other_job_count > 0)
        visitor->visit(group, visitor->subject);
}

void dn_comms_visit_groups(void (*visit)(const dn_group *group, void *subject), void *subject)
{
    dn_lock_insist(&all_comms_lock);
    dn_map_visit(&all_comms, show_peer_group, &(group_visitor){visit, subject});
    dn_lock_release(&all_comms_lock);
}

static void destroy(dn_scope *scope)
{
    dn_comm *comm = (dn_comm *)scope;
    dn_lock_insist(&all_comms_lock);
    dn_map_remove(&all_comms, &comm->entry);
    dn_lock_release(&all_comms_lock);
    if (comm->coll.destroy)
        comm->coll.destroy(comm);
    if (comm->topology && --comm->topology->references == 0)
        free(comm->topology);
    if (comm->remote_group) {
        dn_comm_release(comm->local);
        dn_group_release(comm->remote_group);
    }
    dn_group_release(comm->group);
    free(comm);
}

dn_comm *dn_comm_new(dn_group *group, dn_group *remote_group, dn_context context, dn_comm *parent)
{
    dn_comm *comm = dn_allocate(sizeof *comm);
    *comm = (dn_comm){0};
    if (parent)
        dn_scope_inherit(&comm->scope, DN_KIND_COMM, &parent->scope, destroy);
    else
        dn_scope_init(&comm->scope, DN_KIND_COMM, dn_initial_errhandler(), destroy);
    set_members(comm, group, remote_group, context);
    dn_event_raise(DN_EVENT_COMM_CREATED, comm->rank, comm->size);
    if (remote_group)
        comm->local = dn_comm_new(dn_group_retain(group), NULL, dn_group_context(group, context), comm);
    return comm;
}

dn_comm *dn_comm_alias(dn_comm *comm, dn_context context)
{
    dn_group *remote_group = comm->remote_group ? dn_group_retain(comm->remote_group) : NULL;
    return dn_comm_new(dn_group_retain(comm->group), remote_group, context, comm);
}

static void start_predefined(dn_comm *comm, dn_group *group, MPI_Comm handle, const char *name)
{
    dn_scope_init(&comm->scope, DN_KIND_COMM, dn_initial_errhandler(), NULL);
    dn_scope_set_name(&comm->scope, name);
    set_members(comm, group, NULL, dn_group_context(group, (uintptr_t)handle));
    dn_handle_predefine(&comm->scope.object, DN_KIND_COMM, (uintptr_t)handle);
}

void dn_comms_start(dn_group *world, dn_group *self)
{
    start_predefined(dn_world, world, MPI_COMM_WORLD, "MPI_COMM_WORLD");
    start_predefined(dn_self, self, MPI_COMM_SELF, "MPI_COMM_SELF");
}

void dn_comms_stop(void)
{
    dn_comm *const predefined[] = {dn_self, dn_world};
    for (size_t i = 0; i < dn_length_of(predefined); i++) {
        dn_handle_close(&predefined[i]->scope.object);
        dn_attributes_discard(&predefined[i]->scope.attributes);
    }
}

int dn_comm_compare(const dn_comm *first, const dn_comm *second)
{
    if (first == second)
        return MPI_IDENT;
    if (dn_comm_is_inter(first) != dn_comm_is_inter(second))
        return MPI_UNEQUAL;
    int local = dn_group_compare(first->group, second->group);
    int remote =
        first->remote_group ? dn_group_compare(first->remote_group, second->remote_group) : MPI_IDENT;
    if (local == MPI_UNEQUAL || remote == MPI_UNEQUAL)
        return MPI_UNEQUAL;
    return local == MPI_IDENT && remote == MPI_IDENT ? MPI_CONGRUENT : MPI_SIMILAR;
}

static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

enum { ASSERTION_COUNT = dn_length_of(assertions) };

void dn_comm_set_info(dn_comm *comm, const dn_info *info)
{
    for (unsigned i = 0; info && i < ASSERTION_COUNT; i++) {
        if (dn_info_is_true(info, assertions[i]))
            comm->assertions |= 1U << i;
        else if (dn_info_find(info, assertions[i]))
            comm->assertions &= ~(1U << i);
    }
}

dn_info *dn_comm_get_info(const dn_comm *comm)
{
    dn_info *info = dn_info_new();
    for (unsigned i = 0; i < ASSERTION_COUNT; i++)
        dn_info_put(info, assertions[i], comm->assertions & 1U << i ? "true" : "false");
    dn_session_report_kinds(comm->session, info);
    return info;
}

static const int *predefined_attribute(int keyval)
{
    static const int largest_tag = INT_MAX, any_rank = MPI_ANY_SOURCE, no_rank = MPI_PROC_NULL;
    static const int yes = 1, no = 0;
    switch (keyval) {
    case MPI_TAG_UB:
        return &largest_tag;
    case MPI_IO:
        return &any_rank;
    case MPI_HOST:
        return &no_rank;
    case MPI_WTIME_IS_GLOBAL:
        /* Each node has a monotonic clock of its own. */
        return dn_multi_node ? &no : &yes;
    case MPI_APPNUM:
        return &dn_boot.appnum;
    case MPI_UNIVERSE_SIZE:
        return &dn_boot.universe_size;
    case MPI_LASTUSEDCODE:
        return &dn_last_used_code;
    default:
        return NULL;
    }
}

int dn_comm_get_attribute(dn_comm *comm, int keyval, void **value, bool *found)
{
    const int *predefined = predefined_attribute(keyval);
    if (!predefined)
        return dn_attribute_get(dn_scope_attributes(&comm->scope), keyval, value, found);
    *value = (void *)predefined;
    *found = true;
    return MPI_SUCCESS;
}
