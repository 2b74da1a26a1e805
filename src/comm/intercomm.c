/* Making intercommunicators, and merging them. */
#include "base/error.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/introduce.h"
#include "comm/meeting.h"
#include "op/op.h"

static int check_leader(const char *argument, int leader, int size)
{
    if (leader < 0 || leader >= size)
        return dn_error(MPI_ERR_RANK, "%s is %d, but the ranks are 0 to %d", argument, leader, size - 1);
    return MPI_SUCCESS;
}

static int check_disjoint(const dn_group *local, const dn_group *remote)
{
    int shared = dn_group_overlap(local, remote);
    if (shared > 0)
        return dn_error(MPI_ERR_COMM, "the two groups of an intercommunicator share %d processes", shared);
    return MPI_SUCCESS;
}

typedef struct {
    dn_leader_link leader_link;
    dn_comm *meeting;
    int partner;
} bridge_link;

static int swap_over_bridge(const dn_leader_link *leader_link, const void *mine, size_t my_size, void *theirs,
                            size_t their_size)
{
    const bridge_link *self = (const bridge_link *)leader_link;
    return dn_meeting_swap(self->meeting, self->partner, mine, my_size, theirs, their_size);
}

int dn_intercomm_create(dn_comm *local, int local_leader, dn_comm *bridge, int remote_leader, int tag,
                        dn_comm **result)
{
    dn_try(check_leader("local_leader", local_leader, local->size));
    bridge_link link = {{swap_over_bridge}, NULL, remote_leader};
    int code = MPI_SUCCESS;
    if (local->rank == local_leader) {
        code = check_leader("remote_leader", remote_leader, bridge->peer_count);
        link.meeting = dn_comm_alias(bridge, dn_meeting_place(bridge, tag));
    }

    dn_comm *made;
    code = dn_introduce(local, local_leader, &link.leader_link, code, &made);
    if (link.meeting)
        dn_comm_release(link.meeting);
    dn_try(code);

    code = check_disjoint(made->group, made->remote_group);
    if (code == MPI_SUCCESS)
        *result = made;
    else
        dn_comm_release(made);
    return code;
}

/* The leaders swap fresh contexts, and both end with the same one. */
static int agree(dn_comm *meeting, int partner, dn_context *context)
{
    dn_context mine = dn_context_fresh(), theirs;
    dn_try(dn_meeting_swap(meeting, partner, &mine, sizeof mine, &theirs, sizeof theirs));
    *context = dn_context_derive(mine ^ theirs, 0);
    return MPI_SUCCESS;
}

static int create_between(dn_group *local, int local_leader, dn_group *remote, int remote_leader,
                          dn_context place, dn_comm **result)
{
    if (local->size == 0 || remote->size == 0)
        return MPI_SUCCESS;
    if (local->rank == MPI_UNDEFINED)
        return dn_error(MPI_ERR_GROUP, "the caller is not in local_group");
    dn_try(check_leader("local_leader", local_leader, local->size));
    dn_try(check_leader("remote_leader", remote_leader, remote->size));
    dn_try(check_disjoint(local, remote));

    place = dn_group_context(local, place) ^ dn_group_context(remote, place);
    dn_comm *meeting = dn_comm_new(dn_group_retain(local), dn_group_retain(remote), place, NULL);
    dn_context context = 0;
    int code = dn_meeting_assemble(meeting->local, local_leader);
    if (code == MPI_SUCCESS && local->rank == local_leader)
        code = agree(meeting, remote_leader, &context);
    if (code == MPI_SUCCESS)
        code = dn_meeting_announce(meeting->local, local_leader, &context);
    if (code == MPI_SUCCESS)
        *result = dn_comm_alias(meeting, context);
    dn_comm_release(meeting);
    return code;
}

int dn_intercomm_create_from_groups(dn_group *local, int local_leader, dn_group *remote, int remote_leader,
                                    const char *tag, const dn_info *info, dn_errhandler *errhandler,
                                    dn_comm **result)
{
    dn_context place = 0;
    *result = NULL;
    int code = dn_meeting_named(tag, errhandler, &place);
    if (code == MPI_SUCCESS)
        code = create_between(local, local_leader, remote, remote_leader, place, result);
    return dn_meeting_conclude(code, info, errhandler, *result);
}

int dn_intercomm_merge(dn_comm *comm, bool high, dn_comm **result)
{
    bool remote_high = false;
    dn_buffer theirs = {&remote_high, 1, dn_type_predefined(MPI_C_BOOL)};
    dn_try(dn_allreduce(&high, &theirs, &dn_predefined_ops[DN_OP_LOR], comm, DN_BLOCKING));
    if (high == remote_high)
        high = dn_group_name(comm->group, 0) > dn_comm_peer_name(comm, 0);

    const dn_group *first = high ? comm->remote_group : comm->group;
    const dn_group *second = high ? comm->group : comm->remote_group;
    *result = dn_comm_new(dn_group_union(first, second), NULL, dn_comm_next_context(comm), comm);
    return MPI_SUCCESS;
}
