/* Duplicating communicators, making them from groups, and freeing them. */
#include "comm/create.h"

#include "base/error.h"
#include "coll/coll.h"
#include "coll/state.h"
#include "comm/meeting.h"
#include "comm/spawn.h"
#include "object/attribute.h"
#include "object/errhandler.h"
#include "p2p/buffered.h"
#include "p2p/request.h"

dn_comm *dn_comm_private(dn_comm *comm)
{
    return dn_comm_alias(comm, dn_comm_next_context(comm));
}

dn_comm *dn_comm_on_this_node(dn_comm *comm)
{
    const dn_placement *placement = dn_comm_placement(comm);
    if (!placement)
        return dn_comm_retain(comm);
    dn_group_builder local = {.capacity = dn_placement_size(placement, placement->own_node)};
    for (int i = 0; i < local.capacity; i++)
        dn_group_add(&local, dn_comm_peer_name(comm, dn_placement_rank(placement, placement->own_node, i)));
    return dn_comm_new(dn_group_finish(&local, comm->session), NULL, dn_comm_next_context(comm), comm);
}

static int duplicate(dn_comm *comm, const dn_info *info, dn_comm **result)
{
    dn_comm *copy = dn_comm_private(comm);
    dn_comm_set_info(copy, info);
    copy->topology = comm->topology;
    if (copy->topology)
        copy->topology->references++;

    int code = dn_attributes_copy(dn_scope_attributes(&comm->scope), &copy->scope.attributes);
    if (code == MPI_SUCCESS) {
        *result = copy;
        return MPI_SUCCESS;
    }
    /* The delete callbacks of the values that were copied need a handle to be called with. */
    dn_handle_publish(&copy->scope.object, DN_KIND_COMM);
    if (dn_attributes_delete(dn_scope_attributes(&copy->scope)) != MPI_SUCCESS)
        dn_attributes_discard(&copy->scope.attributes);
    dn_scope_free(&copy->scope);
    return code;
}

int dn_comm_dup(dn_comm *comm, const dn_info *info, dn_comm **result)
{
    dn_try(dn_barrier(comm, DN_BLOCKING));
    return duplicate(comm, info, result);
}

int dn_comm_idup(dn_comm *comm, const dn_info *info, dn_comm **result, dn_request **request)
{
    dn_try(duplicate(comm, info, result));
    return dn_barrier(dn_nonblocking_twin(comm), dn_nonblocking(request));
}

static int check_subgroup(const dn_comm *comm, const dn_group *group)
{
    int strangers = group->size - dn_group_overlap(group, comm->group);
    if (strangers > 0)
        return dn_error(MPI_ERR_GROUP, "%d of the group's %d members are not in the communicator", strangers,
                        group->size);
    return MPI_SUCCESS;
}

int dn_comm_create(dn_comm *comm, dn_group *group, dn_comm **result)
{
    dn_try(check_subgroup(comm, group));
    bool member = group->rank != MPI_UNDEFINED;
    if (dn_comm_is_inter(comm))
        return dn_comm_split(comm, member ? 0 : MPI_UNDEFINED, group->rank, result);

    dn_try(dn_barrier(comm, DN_BLOCKING));
    dn_context context = dn_group_context(group, dn_comm_next_context(comm));
    *result = member ? dn_comm_new(dn_group_retain(group), NULL, context, comm) : NULL;
    return MPI_SUCCESS;
}

static int create_among(dn_group *group, dn_context place, dn_comm *parent, dn_comm **result)
{
    *result = NULL;
    if (group->rank == MPI_UNDEFINED)
        return MPI_SUCCESS;

    dn_comm *meeting = dn_comm_new(dn_group_retain(group), NULL, dn_group_context(group, place), parent);
    static _Atomic uint64_t made;
    dn_context context = dn_context_on_vci(dn_context_fresh(), ++made);
    int code = dn_meeting_assemble(meeting, 0);
    if (code == MPI_SUCCESS)
        code = dn_meeting_announce(meeting, 0, &context);
    if (code == MPI_SUCCESS)
        *result = dn_comm_alias(meeting, context);
    dn_comm_release(meeting);
    return code;
}

int dn_comm_create_group(dn_comm *comm, dn_group *group, int tag, dn_comm **result)
{
    dn_try(check_subgroup(comm, group));
    return create_among(group, dn_meeting_place(comm, tag), comm, result);
}

int dn_comm_create_from_group(dn_group *group, const char *tag, const dn_info *info,
                              dn_errhandler *errhandler, dn_comm **result)
{
    dn_context place = 0;
    int code = dn_meeting_named(tag, errhandler, &place);
    if (code == MPI_SUCCESS)
        code = create_among(group, place, NULL, result);
    return dn_meeting_conclude(code, info, errhandler, *result);
}

int dn_comm_free(dn_comm *comm)
{
    if (comm == dn_world || comm == dn_self)
        return dn_error(MPI_ERR_COMM, "%s cannot be freed",
                        comm == dn_world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    dn_parents_forget(comm);
    dn_send_buffer_drop(&comm->send_buffer);
    return dn_scope_free(&comm->scope);
}
