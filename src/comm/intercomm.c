/* Making intercommunicators, and merging them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/meeting.h"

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

/* What a leader tells the other leader, and then passes on to its own group. */
typedef struct {
    dn_context context;
    int size;
    int code;
} introduction;

/* The leaders swap their offers, and both end with the same context. */
static int introduce(dn_comm *meeting, int partner, int size, introduction *theirs)
{
    introduction mine = {.context = dn_context_fresh(), .size = size};
    dn_try(dn_meeting_swap(meeting, partner, &mine, sizeof mine, theirs, sizeof *theirs));
    theirs->context = dn_context_derive(mine.context ^ theirs->context, 0);
    return MPI_SUCCESS;
}

static int lead(const dn_group *group, dn_comm *bridge, int partner, int tag, introduction *theirs,
                dn_name **their_names)
{
    dn_try(check_leader("remote_leader", partner, bridge->peer_count));
    dn_name *names = dn_allocate((size_t)group->size * sizeof *names);
    for (int rank = 0; rank < group->size; rank++)
        names[rank] = group->peers[rank]->name;

    dn_comm *meeting = dn_comm_alias(bridge, dn_meeting_place(bridge, tag));
    int code = introduce(meeting, partner, group->size, theirs);
    if (code == MPI_SUCCESS) {
        *their_names = dn_allocate((size_t)theirs->size * sizeof *names);
        code = dn_meeting_swap(meeting, partner, names, (size_t)group->size * sizeof *names, *their_names,
                               (size_t)theirs->size * sizeof *names);
    }
    dn_comm_release(meeting);
    free(names);
    return code;
}

/* Passes on what the leader has learnt. The others allocate `*names` here. */
static int follow(dn_comm *local, int leader, introduction *theirs, dn_name **names)
{
    dn_buffer header = dn_bytes(theirs, sizeof *theirs);
    dn_try(dn_bcast(&header, leader, local, DN_BLOCKING));
    if (theirs->code != MPI_SUCCESS && local->rank == leader)
        return theirs->code;
    if (theirs->code != MPI_SUCCESS)
        return dn_error(theirs->code, "the local leader, rank %d, could not reach the remote one", leader);

    size_t size = (size_t)theirs->size * sizeof **names;
    if (local->rank != leader)
        *names = dn_allocate(size);
    dn_buffer list = dn_bytes(*names, size);
    return dn_bcast(&list, leader, local, DN_BLOCKING);
}

static int group_of_names(int size, const dn_name *names, dn_session *session, dn_group **result)
{
    dn_group *group = dn_group_new(size, session);
    for (int rank = 0; rank < size; rank++) {
        group->peers[rank] = dn_peer_find(names[rank]);
        if (!group->peers[rank]) {
            free(group);
            return dn_error(MPI_ERR_COMM, "remote rank %d is in a job that this process has not met", rank);
        }
    }
    *result = dn_group_seal(group);
    return MPI_SUCCESS;
}

int dn_intercomm_create(dn_comm *local, int local_leader, dn_comm *bridge, int remote_leader, int tag,
                        dn_comm **result)
{
    dn_try(check_leader("local_leader", local_leader, local->size));
    introduction theirs = {0};
    dn_name *names = NULL;
    if (local->rank == local_leader)
        theirs.code = lead(local->group, bridge, remote_leader, tag, &theirs, &names);

    dn_group *remote = NULL;
    int code = follow(local, local_leader, &theirs, &names);
    if (code == MPI_SUCCESS)
        code = group_of_names(theirs.size, names, local->session, &remote);
    free(names);
    dn_try(code);

    code = check_disjoint(local->group, remote);
    if (code == MPI_SUCCESS)
        *result = dn_comm_new(dn_group_retain(local->group), dn_group_retain(remote), theirs.context, local);
    dn_group_release(remote);
    return code;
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
    introduction theirs = {0};
    int code =
        local->rank == local_leader ? introduce(meeting, remote_leader, local->size, &theirs) : MPI_SUCCESS;
    if (code == MPI_SUCCESS)
        code = dn_meeting_announce(meeting->local, local_leader, &theirs.context);
    if (code == MPI_SUCCESS)
        *result = dn_comm_alias(meeting, theirs.context);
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
    bool *remote_high = dn_allocate((size_t)comm->peer_count * sizeof high);
    dn_buffer send = dn_bytes(&high, sizeof high), receive = dn_bytes(remote_high, sizeof high);
    int code = dn_allgather(&send, &receive, comm, DN_BLOCKING);
    if (code == MPI_SUCCESS && high == remote_high[0])
        high = comm->group->peers[0]->name > comm->peers[0]->name;
    free(remote_high);
    dn_try(code);

    const dn_group *first = high ? comm->remote_group : comm->group;
    const dn_group *second = high ? comm->group : comm->remote_group;
    *result = dn_comm_new(dn_group_union(first, second), NULL, dn_comm_next_context(comm), comm);
    return MPI_SUCCESS;
}
