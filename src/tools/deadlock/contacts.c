/* tools/deadlock/contacts.c: the edges along which a wave runs.
 *
 * The ranks of a job form a tree, in which a rank that has ended is replaced by its children, and the leader
 * stands in for the root. A process also passes a wave to one member of each other job with which it shares a
 * communicator, and that one passes it to its own leader. So a wave reaches all who could end a wait. */
#include "base/memory.h"
#include "object/comm.h"
#include "tools/deadlock/wave.h"
#include "transport/liveness.h"

/* Two levels hold 273 ranks, and four hold 69,905. */
enum { FAN_OUT = 16 };

typedef struct {
    dn_contacts found;
    dn_statements *ended;
} search;

static void add(search *self, const dn_peer *peer)
{
    dn_contacts *found = &self->found;
    found->names = dn_reallocate(found->names, (found->count + 1) * sizeof *found->names);
    found->names[found->count++] = peer->name;
}

/* False if the peer has ended. */
static bool add_if_alive(search *self, const dn_peer *peer)
{
    static const dn_state states[] = {
        [DN_FINISHED] = DN_STATE_FINISHED, [DN_DIED] = DN_STATE_DIED, [DN_LOST] = DN_STATE_LOST};
    dn_fate fate = dn_peer_fate(peer);
    if (fate == DN_LIVES)
        add(self, peer);
    else if (self->ended)
        dn_statements_add(self->ended, 1, &(dn_statement){.who = peer->name, .state = states[fate]});
    return fate == DN_LIVES;
}

static void add_subtree(search *self, int rank)
{
    const dn_peer *peer = dn_world_peer(rank);
    if (peer != dn_this_peer && add_if_alive(self, peer))
        return;
    int end = dn_min((rank + 1) * FAN_OUT + 1, dn_this_job->size);
    for (int child = rank * FAN_OUT + 1; child < end; child++)
        add_subtree(self, child);
}

static const dn_peer *find_leader(void)
{
    int rank = 0;
    while (dn_world_peer(rank) != dn_this_peer && dn_peer_fate(dn_world_peer(rank)) != DN_LIVES)
        rank++;
    return dn_world_peer(rank);
}

bool dn_is_leader(void)
{
    return find_leader() == dn_this_peer;
}

static bool is_stranger(dn_name name)
{
    return dn_name_job(name) != dn_name_job(dn_this_peer->name);
}

static bool reaches_job_of(const dn_contacts *contacts, dn_name name)
{
    for (size_t i = contacts->count; i-- > 0;)
        if (dn_name_job(contacts->names[i]) == dn_name_job(name))
            return true;
    return false;
}

static bool reaches_all_jobs_of(const dn_contacts *contacts, const dn_group *group)
{
    for (int i = 0; i < group->other_job_count; i++)
        if (!reaches_job_of(contacts, group->other_jobs[i]->name))
            return false;
    return true;
}

static void add_strangers(const dn_group *group, void *subject)
{
    search *self = subject;
    for (int rank = 0; rank < group->size && !reaches_all_jobs_of(&self->found, group); rank++) {
        dn_name name = dn_group_name(group, rank);
        if (is_stranger(name) && !reaches_job_of(&self->found, name))
            add_if_alive(self, dn_group_peer(group, rank));
    }
}

dn_contacts dn_contacts_find(bool came_from_other_job, dn_statements *ended)
{
    search self = {.ended = ended};
    const dn_peer *leader = find_leader();
    add_subtree(&self, leader == dn_this_peer ? 0 : dn_name_rank(dn_this_peer->name));
    if (came_from_other_job && leader != dn_this_peer)
        add(&self, leader);
    dn_comms_visit_groups(add_strangers, &self);
    return self.found;
}

typedef struct {
    dn_name name;
    bool lives;
} inquiry;

static void look_for(const dn_group *group, void *subject)
{
    inquiry *self = subject;
    int rank = dn_group_rank_of(group, self->name);
    if (rank != MPI_UNDEFINED && !self->lives)
        self->lives = dn_peer_fate(dn_group_peer(group, rank)) == DN_LIVES;
}

bool dn_contact_may_answer(dn_name name)
{
    if (!is_stranger(name))
        return dn_peer_fate(dn_world_peer(dn_name_rank(name))) == DN_LIVES;
    inquiry self = {name, false};
    dn_comms_visit_groups(look_for, &self);
    return self.lives;
}
