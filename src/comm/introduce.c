#include "comm/introduce.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "boot/handover.h"
#include "coll/coll.h"
#include "p2p/network.h"
#include "topology/node.h"

/* One of the two groups. */
typedef struct {
    dn_context context;
    int size;
    dn_name *names;
} party;

typedef struct {
    dn_comm *local;
    int leader;
    const dn_leader_link *leader_link; /* NULL but at the leader */
    party ours, theirs;
} introduction;

/* A job that only one party has processes of, and where that party's leader hands out its memory. */
typedef struct {
    uint64_t job;
    int size;
    dn_handover handover;
    dn_peer *peer; /* in the process that holds this record: a process of the job */
} job_offer;

typedef struct {
    job_offer *items;
    int count;
} job_offers;

static void tell(const introduction *self, void *bytes, size_t size)
{
    dn_buffer buffer = dn_bytes(bytes, size);
    dn_bcast(&buffer, self->leader, self->local, DN_BLOCKING);
}

/* Gives every member the leader's outcome, with its words. */
static int tell_outcome(const introduction *self, int code)
{
    char words[MPI_MAX_ERROR_STRING] = "";

    tell(self, &code, sizeof code);
    if (code == MPI_SUCCESS)
        return code;
    if (self->local->rank == self->leader)
        snprintf(words, sizeof words, "%s", dn_error_detail());
    tell(self, words, sizeof words);
    return dn_error(code, "%s", words);
}

/* The leaders swap bytes, and each tells its group what it got. */
static int swap(const introduction *self, int code, const void *mine, size_t my_size, void *theirs,
                size_t their_size)
{
    if (self->leader_link && code == MPI_SUCCESS)
        code = self->leader_link->swap(self->leader_link, mine, my_size, theirs, their_size);
    dn_try(tell_outcome(self, code));
    tell(self, theirs, their_size);
    return MPI_SUCCESS;
}

/* Returns when all members of both parties have called it. */
static int await_everybody(const introduction *self)
{
    dn_try(dn_barrier(self->local, DN_BLOCKING));
    return swap(self, MPI_SUCCESS, "", 1, &(char){0}, 1);
}

static int swap_names(introduction *self, int code)
{
    uint64_t mine[] = {dn_context_fresh(), self->ours.size}, theirs[2];

    dn_try(swap(self, code, mine, sizeof mine, theirs, sizeof theirs));
    if (theirs[1] == 0 || theirs[1] > INT_MAX)
        return dn_error(MPI_ERR_OTHER, "the other group has sent a garbled size");
    self->ours.context = mine[0];
    tell(self, &self->ours.context, sizeof self->ours.context);
    self->theirs = (party){theirs[0], theirs[1], dn_new(dn_name, theirs[1])};
    return swap(self, MPI_SUCCESS, self->ours.names, self->ours.size * sizeof(dn_name), self->theirs.names,
                self->theirs.size * sizeof(dn_name));
}

static bool has_job(const party *members, int count, uint64_t job)
{
    for (int i = count - 1; i >= 0; i--)
        if (dn_name_job(members->names[i]) == job)
            return true;
    return false;
}

/* The jobs that have processes in `members` and none in `others`. Only these may be unknown to `others`. */
static job_offers jobs_only_of(const party *members, const party *others)
{
    job_offers found = {dn_new(job_offer, members->size), 0};
    for (int i = 0; i < members->size; i++) {
        uint64_t job = dn_name_job(members->names[i]);
        if (!has_job(members, i, job) && !has_job(others, others->size, job))
            found.items[found.count++].job = job;
    }
    return found;
}

/* The leader and the other group wait for each other during a handover, so one that returned an error would
 * hang the rest. */
static void insist(int code)
{
    if (code != MPI_SUCCESS)
        dn_fatal("cannot attach another job: %s", dn_error_detail());
}

static void open_offers(job_offers *ours)
{
    for (job_offer *each = ours->items; each < ours->items + ours->count; each++) {
        each->peer = dn_peer_find(dn_name_of(each->job, 0));
        each->size = each->peer->job->size;
        insist(dn_handover_open(&each->handover));
    }
}

static void give(job_offers *ours, int takers)
{
    for (job_offer *each = ours->items; each < ours->items + ours->count; each++)
        insist(dn_handover_give(&each->handover, each->peer->job->memory, takers));
}

static void take(job_offers *theirs)
{
    for (job_offer *each = theirs->items; each < theirs->items + theirs->count; each++) {
        int memory;
        insist(dn_handover_take(each->handover.address, &memory));
        insist(dn_job_attach(each->job, each->size, memory, &each->peer));
        close(memory);
    }
}

static bool is_known(dn_name name)
{
    return dn_name_is_in_this_job(name) ? dn_name_rank(name) < dn_this_job->size : dn_peer_find(name) != NULL;
}

static dn_group *group_of(const party *members, dn_session *session)
{
    dn_group_builder group = {.capacity = members->size};
    for (int rank = 0; rank < members->size; rank++) {
        if (!is_known(members->names[rank]))
            dn_fatal("the other group has sent a garbled name for its rank %d", rank);
        dn_group_add(&group, members->names[rank]);
    }
    return dn_group_finish(&group, session);
}

/* A handover blocks without making progress, so it starts only once all members of both groups are here. */
static int trade_jobs(const introduction *self, job_offers *ours, job_offers *theirs, dn_group **remote)
{
    dn_try(await_everybody(self));
    if (self->leader_link)
        open_offers(ours);
    int code = swap(self, MPI_SUCCESS, ours->items, ours->count * sizeof(job_offer), theirs->items,
                    theirs->count * sizeof(job_offer));

    bool give_first = self->ours.context < self->theirs.context;
    if (self->leader_link && (give_first || code != MPI_SUCCESS))
        give(ours, code == MPI_SUCCESS ? self->theirs.size : 0);
    dn_try(code);
    take(theirs);
    if (self->leader_link && !give_first)
        give(ours, self->theirs.size);

    *remote = group_of(&self->theirs, self->local->session);
    for (int i = 0; i < theirs->count; i++)
        dn_peer_release(theirs->items[i].peer);
    return MPI_SUCCESS;
}

/* A member whose network does not start has a blank network address, and all then fail alike. */
static int meet_by_net_addresses(const introduction *self, const dn_net_address *ours,
                                 const dn_net_address *theirs, dn_group **remote)
{
    for (int rank = 0; rank < self->ours.size + self->theirs.size; rank++)
        if (!dn_net_address_is_sound(rank < self->ours.size ? &ours[rank] : &theirs[rank - self->ours.size]))
            return dn_error(MPI_ERR_OTHER,
                            "the groups are on different machines, and a member cannot use the network");
    dn_peer **met = dn_new(dn_peer *, self->theirs.size);
    for (int rank = 0; rank < self->theirs.size; rank++)
        if (theirs[rank].name != self->theirs.names[rank] || !(met[rank] = dn_peer_meet(&theirs[rank])))
            dn_fatal("the other group has sent a garbled address for its rank %d", rank);
    *remote = group_of(&self->theirs, self->local->session);
    for (int rank = 0; rank < self->theirs.size; rank++)
        dn_peer_release(met[rank]);
    free(met);
    return MPI_SUCCESS;
}

static int trade_net_addresses(const introduction *self, dn_group **remote)
{
    dn_net_address mine = {0}, *ours = dn_new(dn_net_address, self->ours.size),
                   *theirs = dn_new(dn_net_address, self->theirs.size);
    if (dn_network_join() == MPI_SUCCESS)
        mine = dn_this_net_address;
    else
        dn_warn("%s", dn_error_detail());
    dn_buffer send = dn_bytes(&mine, sizeof mine), receive = dn_bytes(ours, sizeof mine);
    int code = dn_allgather(&send, &receive, self->local, DN_BLOCKING);
    code = swap(self, code, ours, self->ours.size * sizeof mine, theirs, self->theirs.size * sizeof mine);
    if (code == MPI_SUCCESS)
        code = meet_by_net_addresses(self, ours, theirs, remote);
    free(ours);
    free(theirs);
    return code;
}

/* Jobs share memory only when everybody is on one node and has no remote peers. */
static int are_all_local(const introduction *self, bool *are_local)
{
    uint64_t mine = dn_has_remote_peers() ? 0 : dn_node_identity(), theirs = 0;
    uint64_t *ours = dn_new(uint64_t, self->ours.size);
    dn_buffer send = dn_bytes(&mine, sizeof mine), receive = dn_bytes(ours, sizeof mine);
    int code = dn_allgather(&send, &receive, self->local, DN_BLOCKING);
    for (int rank = 0; rank < self->ours.size; rank++)
        mine = ours[rank] == mine ? mine : 0;
    free(ours);
    dn_try(swap(self, code, &mine, sizeof mine, &theirs, sizeof theirs));
    *are_local = mine && mine == theirs;
    return MPI_SUCCESS;
}

static int trade_memory(const introduction *self, dn_group **remote)
{
    job_offers ours = jobs_only_of(&self->ours, &self->theirs),
               theirs = jobs_only_of(&self->theirs, &self->ours);
    int code = trade_jobs(self, &ours, &theirs, remote);
    free(ours.items);
    free(theirs.items);
    return code;
}

static bool is_all_of_job(const party *members, uint64_t job)
{
    for (int rank = 0; rank < members->size; rank++)
        if (dn_name_job(members->names[rank]) != job)
            return false;
    return true;
}

static int find_remote_group(const introduction *self, dn_group **remote)
{
    uint64_t job = dn_name_job(dn_this_peer->name);
    if (is_all_of_job(&self->ours, job) && is_all_of_job(&self->theirs, job)) {
        *remote = group_of(&self->theirs, self->local->session);
    } else {
        bool are_local;
        dn_try(are_all_local(self, &are_local));
        dn_try((are_local ? trade_memory : trade_net_addresses)(self, remote));
    }
    /* Nobody may send to a process that has not yet attached the sender's job. */
    int code = await_everybody(self);
    if (code != MPI_SUCCESS)
        dn_group_release(*remote);
    return code;
}

int dn_introduce(dn_comm *local, int leader, const dn_leader_link *leader_link, int code, dn_comm **result)
{
    introduction self = {
        .local = local, .leader = leader, .leader_link = local->rank == leader ? leader_link : NULL};
    dn_group *remote;

    self.ours = (party){.size = local->size, .names = dn_new(dn_name, local->size)};
    for (int rank = 0; rank < local->size; rank++)
        self.ours.names[rank] = dn_group_name(local->group, rank);
    code = swap_names(&self, code);
    if (code == MPI_SUCCESS)
        code = find_remote_group(&self, &remote);
    if (code == MPI_SUCCESS)
        *result = dn_comm_new(dn_group_retain(local->group), remote,
                              dn_context_derive(self.ours.context ^ self.theirs.context, 0), local);
    free(self.ours.names);
    free(self.theirs.names);
    return code;
}
