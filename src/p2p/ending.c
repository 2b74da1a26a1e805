/* p2p/ending.c: waiting for the operations that the program no longer holds. */
#include "p2p/ending.h"

#include "p2p/buffered.h"
#include "p2p/protocol.h"

static bool has_reached(const dn_peer *peer, dn_closing stage)
{
    return peer->control_block->closing >= stage || dn_peer_has_exited(peer);
}

/* ---- Packets ---- */

static bool is_addressed_in(const dn_comm *comm, const dn_peer *peer)
{
    return dn_group_rank_of(comm->peer_group, peer->name) != MPI_UNDEFINED;
}

/* A peer that something is still to be sent to, or NULL. With a communicator, only its peers count. */
static dn_peer *find_backlog(const dn_comm *comm)
{
    dn_peer *found = NULL;
    dn_vcis_each (vci, dn_open_vcis) {
        dn_lock_acquire(&vci->lock);
        for (dn_list_link *link = vci->endpoints_with_backlog.first; link && !found; link = link->next) {
            dn_peer *peer = dn_container_of(link, dn_endpoint, backlog_link)->peer;
            if (comm ? is_addressed_in(comm, peer) && !dn_peer_has_exited(peer)
                     : !has_reached(peer, DN_RECEIVES_NO_MORE))
                found = peer;
        }
        dn_lock_release(&vci->lock);
    }
    return found;
}

static void await_backlog(const dn_comm *comm)
{
    dn_peer *peer;
    dn_wait_for(dn_reason_action(peer, "receive a message that this rank has sent"),
                !(peer = find_backlog(comm)));
}

void dn_p2p_drain(void)
{
    await_backlog(NULL);
}

static bool is_exhausted(dn_vci *vci)
{
    dn_lock_acquire(&vci->lock);
    bool exhausted = dn_receive_queues_is_exhausted(&vci->receive_queues);
    dn_lock_release(&vci->lock);
    return exhausted;
}

void dn_p2p_absorb(void)
{
    dn_vcis_each (vci, dn_open_vcis)
        dn_wait_for((dn_wait_reason){0}, is_exhausted(vci));
    dn_progress_fully(); /* for the progress hooks that those packets have let finish */
}

static bool has_ack(const dn_peer *peer)
{
    dn_lock_acquire(&dn_main_vci->lock);
    bool has_come = dn_fabric_has_ack(peer);
    dn_lock_release(&dn_main_vci->lock);
    return has_come;
}

static void ask_for_ack(dn_peer *peer)
{
    dn_lock_acquire(&dn_main_vci->lock);
    dn_fabric_ask_ack(peer);
    dn_lock_release(&dn_main_vci->lock);
}

static void await_ack(dn_peer *peer)
{
    dn_wait_for((dn_wait_reason){.kind = DN_REASON_DELAY}, has_ack(peer));
}

/* Those of the communicator's remote peers that this process has had to do with. */
static void visit_remote_peers(const dn_comm *comm, void (*visit)(dn_peer *peer))
{
    const dn_group *group = comm->peer_group;
    for (int other = -1; other < group->other_job_count; other++) {
        const dn_job *job = other < 0 ? dn_this_job : group->other_jobs[other]->job;
        for (dn_peer *peer = job->newest; peer; peer = peer->older)
            if (!dn_peer_is_local(peer) && is_addressed_in(comm, peer))
                visit(peer);
    }
}

/* ---- Rendezvous ---- */

/* A walk over the rendezvous of one communicator, or with NULL of all. */
typedef struct {
    const dn_comm *comm;
    uint32_t request_id;
    dn_peer *peer; /* of the one that it has come to */
    bool has_passed_unmatched, has_passed_exited;
} walk;

static bool concerns(const walk *self, const dn_request *request)
{
    dn_context context = request->entry.envelope.context;
    if (self->comm == dn_world)
        return request->peer->job == dn_this_job;
    return !self->comm || context / DN_SUBCONTEXT_COUNT == self->comm->context / DN_SUBCONTEXT_COUNT;
}

/* Goes on to the next that is matched, and whose peer is still there. False at the end. */
static bool find_transfer(dn_vci *vci, walk *self)
{
    dn_lock_acquire(&vci->lock);
    for (self->peer = NULL; self->request_id < vci->request_ids.count; self->request_id++) {
        const dn_request *request = dn_request_id_find(vci, self->request_id);
        if (!request || !concerns(self, request))
            continue;
        if (dn_peer_has_exited(request->peer)) {
            self->has_passed_exited = true;
            continue;
        }
        if (request->stage != DN_AWAITING_CTS && request->stage != DN_CANCELLING) {
            self->peer = request->peer;
            break;
        }
        self->has_passed_unmatched = true;
    }
    dn_lock_release(&vci->lock);
    return self->peer;
}

/* Waits for the matched ones. True if there are others. */
static bool await_transfers(const dn_comm *comm)
{
    walk self = {.comm = comm};
    dn_vcis_each (vci, dn_open_vcis) {
        self.request_id = 0;
        dn_wait_for(dn_reason_action(self.peer, "go on with a long message"), !find_transfer(vci, &self));
    }
    if (self.has_passed_exited) /* its last pieces may still be in a queue */
        dn_p2p_absorb();
    return self.has_passed_unmatched;
}

bool dn_p2p_flush(const dn_comm *comm)
{
    await_backlog(comm);
    bool has_unmatched = await_transfers(comm);
    /* A local peer has a packet as soon as it is sent. On the network, a barrier's packets may overtake it.
     */
    visit_remote_peers(comm, ask_for_ack);
    visit_remote_peers(comm, await_ack);
    return has_unmatched;
}

static bool is_never_wanted(dn_search *search, dn_request *freed, dn_wait_reason reason,
                            const dn_scope *scope)
{
    (void)search, (void)freed, (void)reason, (void)scope;
    return false;
}

void dn_p2p_release_finished(void)
{
    dn_requests_sweep();
    dn_buffered_search(&(dn_search){is_never_wanted});
}

/* ---- Ending alone ---- */

/* Whether a rank has yet to reach that stage of closing, as far as this process can tell. */
static bool is_before(const dn_comm *comm, const dn_peer *peer, dn_closing stage)
{
    bool is_settled =
        comm->is_settled || (!comm->session && dn_world->is_settled && peer->job == dn_this_job);
    return !is_settled && peer != dn_this_peer && !has_reached(peer, stage);
}

static bool may_yet_arrive(const dn_comm *comm, int source)
{
    if (source != MPI_ANY_SOURCE)
        return is_before(comm, dn_comm_peer(comm, source), DN_SENDS_NO_MORE);
    bool is_all_settled =
        comm->is_settled || (!comm->session && dn_world->is_settled && !comm->peer_group->other_job_count);
    for (int rank = 0; rank < comm->peer_count && !is_all_settled; rank++)
        if (is_before(comm, dn_comm_peer(comm, rank), DN_SENDS_NO_MORE))
            return true;
    return false;
}

typedef struct {
    dn_search search;
    const dn_session *session;
    uint32_t turn;
    bool wants_receives;   /* and else all other operations */
    bool has_passed_any;   /* whose partner will start nothing more */
    dn_wait_reason reason; /* of what was found */
} leftover_search;

static bool is_awaited(dn_search *base, dn_request *freed, dn_wait_reason reason, const dn_scope *scope)
{
    (void)freed;
    leftover_search *self = dn_container_of(base, leftover_search, search);
    self->reason = reason;
    self->reason.failure = DN_FAILS_IF_ALL_ARE_STUCK;
    self->reason.turn = self->turn;
    if (!scope ||
        scope->kind != DN_KIND_COMM) /* only a flush has none, and a file or window needs no match */
        return scope && !self->wants_receives;
    const dn_comm *comm = (const dn_comm *)scope;
    if (comm->session != self->session || self->wants_receives != (reason.kind == DN_REASON_SENDER))
        return false;
    bool may_yet_match = reason.kind == DN_REASON_SENDER ? may_yet_arrive(comm, reason.envelope.source)
                         : reason.kind == DN_REASON_RECEIVER
                             ? is_before(comm, reason.peer, DN_RECEIVES_NO_MORE)
                             : true;
    self->has_passed_any |= !may_yet_match;
    return may_yet_match;
}

/* The buffer is the program's again, so the request must not be matched later. */
static bool cancel_if_awaited(dn_search *base, dn_request *freed, dn_wait_reason reason,
                              const dn_scope *scope)
{
    if (is_awaited(base, freed, reason, scope) && freed->kind->cancel)
        freed->kind->cancel(freed);
    return false;
}

static void await_leftovers(const dn_session *session, bool wants_receives)
{
    /* When all ranks are stuck, those that have come least far give up first. The others may wait for them.
     */
    static _Atomic uint32_t turns;
    leftover_search self = {{is_awaited}, session, turns++, .wants_receives = wants_receives};
    if (dn_wait_for(self.reason, !dn_freed_requests_search(&self.search) &&
                                     !dn_buffered_search(&self.search)) != MPI_SUCCESS) {
        self.search.is_wanted = cancel_if_awaited;
        if (session) /* after MPI_Finalize none can be, and a report may want to show them */
            dn_freed_requests_search(&self.search);
    } else if (!self.has_passed_any) {
        return;
    }
    /* A partner's last message may still be in a queue, and after that in a rendezvous. */
    dn_p2p_absorb();
    await_transfers(NULL);
}

/* Unless another thread has opened a session meanwhile. */
static void go_on_closing(dn_closing from, dn_closing to)
{
    if (dn_this_peer->control_block->closing != from)
        return;
    dn_p2p_drain();
    atomic_compare_exchange_strong(&dn_this_peer->control_block->closing, &(unsigned char){from}, to);
}

/* An unmatched receive is given up when its sender announces that it sends no more, and only after that does
 * a rank announce that it receives no more, which lets unmatched sends go. In this order, two ranks with
 * unmatched requests never wait for each other. */
void dn_p2p_finish(const dn_session *session)
{
    go_on_closing(DN_CLOSING, DN_SENDS_NO_MORE);
    await_leftovers(session, true);
    go_on_closing(DN_SENDS_NO_MORE, DN_RECEIVES_NO_MORE);
    await_leftovers(session, false);
}

void dn_p2p_announce(dn_closing stage)
{
    dn_this_peer->control_block->closing = (unsigned char)stage;
}
