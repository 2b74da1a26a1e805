/* p2p/ending.c: waiting for the operations that the program no longer holds. */
#include "p2p/ending.h"

#include "p2p/buffered.h"
#include "p2p/protocol.h"

static bool is_in_own_job(const dn_peer *peer)
{
    return peer->job == dn_this_peer->job;
}

static bool has_reached(const dn_peer *peer, dn_closing stage)
{
    return peer->control_block->closing >= stage || dn_peer_has_exited(peer);
}

/* ---- Packets ---- */

/* A peer that something is still to be sent to, or NULL. With a `peer`, only that one counts. */
static dn_peer *find_backlog(const dn_peer *peer)
{
    dn_peer *found = NULL;
    dn_vcis_each(vci, dn_open_vcis)
    {
        dn_lock_acquire(&vci->lock);
        dn_list_each (link, &vci->endpoints_with_backlog) {
            dn_peer *addressee = dn_container_of(link, dn_endpoint, backlog_link)->peer;
            if (peer ? addressee == peer : !has_reached(addressee, DN_RECEIVES_NO_MORE))
                found = addressee;
        }
        dn_lock_release(&vci->lock);
    }
    return found;
}

static void await_backlog(dn_peer *peer)
{
    dn_wait_for(dn_reason_action(peer, "receive a message that this rank has sent"), !find_backlog(peer));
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
    dn_vcis_each(vci, dn_open_vcis) dn_wait_until(is_exhausted(vci));
    dn_progress(); /* for the progress hooks that those packets have let finish */
}

static bool has_ack(const dn_peer *peer)
{
    dn_lock_acquire(&dn_main_vci->lock);
    bool has_come = dn_fabric_has_ack(peer);
    dn_lock_release(&dn_main_vci->lock);
    return has_come;
}

/* A local peer has a packet as soon as it is sent. On the network, a barrier's packets may overtake it. */
static void await_acks(const dn_comm *comm)
{
    dn_lock_acquire(&dn_main_vci->lock);
    for (int rank = 0; rank < comm->peer_count; rank++)
        dn_fabric_ask_ack(dn_comm_peer(comm, rank));
    dn_lock_release(&dn_main_vci->lock);
    for (int rank = 0; rank < comm->peer_count; rank++)
        dn_wait_for((dn_wait_reason){.kind = DN_REASON_DELAY}, has_ack(dn_comm_peer(comm, rank)));
}

/* ---- Rendezvous ---- */

static bool travels_on(const dn_request *request, const dn_comm *comm)
{
    if (comm == dn_world)
        return is_in_own_job(request->peer);
    return request->entry.envelope.context / DN_SUBCONTEXT_COUNT == comm->context / DN_SUBCONTEXT_COUNT;
}

/* A walk over the request ids of one VCI. */
typedef struct {
    uint32_t request_id;
    bool has_passed_unmatched;
} walk;

/* Goes on to the next matched message of the communicator. False at the end. */
static bool find_transfer(dn_vci *vci, const dn_comm *comm, walk *walk)
{
    dn_lock_acquire(&vci->lock);
    for (; walk->request_id < vci->request_ids.count; walk->request_id++) {
        const dn_request *request = dn_request_id_find(vci, walk->request_id);
        if (!request || !travels_on(request, comm))
            continue;
        if (request->stage != DN_AWAITING_CTS && request->stage != DN_ASKED_BACK)
            break;
        walk->has_passed_unmatched = true;
    }
    bool is_found = walk->request_id < vci->request_ids.count;
    dn_lock_release(&vci->lock);
    return is_found;
}

bool dn_p2p_flush(const dn_comm *comm)
{
    for (int rank = 0; rank < comm->peer_count && find_backlog(NULL); rank++)
        await_backlog(dn_comm_peer(comm, rank));
    bool has_unmatched = false;
    dn_vcis_each(vci, dn_open_vcis)
    {
        walk walk = {0};
        dn_wait_until(!find_transfer(vci, comm, &walk));
        has_unmatched |= walk.has_passed_unmatched;
    }
    if (dn_has_remote_peers())
        await_acks(comm);
    return has_unmatched;
}

static bool is_never_wanted(dn_search *search, dn_wait_reason reason, const dn_scope *scope)
{
    (void)search, (void)reason, (void)scope;
    return false;
}

void dn_p2p_release_finished(void)
{
    dn_requests_sweep();
    dn_buffered_search(&(dn_search){is_never_wanted});
}

/* ---- Ending alone ---- */

static bool is_settled(const dn_comm *comm, const dn_peer *peer)
{
    return comm->is_settled || (!comm->session && dn_world->is_settled && is_in_own_job(peer));
}

static bool may_yet_send(const dn_comm *comm, const dn_peer *peer)
{
    return peer != dn_this_peer && !is_settled(comm, peer) && !has_reached(peer, DN_SENDS_NO_MORE);
}

/* In this order: a last message is first on its way, then in a queue, and then in a rendezvous. */
static bool may_yet_arrive(const dn_comm *comm, int source)
{
    if (source != MPI_ANY_SOURCE && may_yet_send(comm, dn_comm_peer(comm, source)))
        return true;
    for (int rank = 0; source == MPI_ANY_SOURCE && rank < comm->peer_count; rank++)
        if (may_yet_send(comm, dn_comm_peer(comm, rank)))
            return true;
    dn_vci *vci = dn_vci_of(comm->context);
    return !is_exhausted(vci) || find_transfer(vci, comm, &(walk){0});
}

static bool may_yet_receive(const dn_comm *comm, const dn_peer *peer)
{
    if (peer == dn_this_peer)
        return !is_exhausted(dn_vci_of(comm->context)) ||
               find_transfer(dn_vci_of(comm->context), comm, &(walk){0});
    return !is_settled(comm, peer) && !has_reached(peer, DN_RECEIVES_NO_MORE);
}

typedef struct {
    dn_search search;
    const dn_session *session;
    bool includes_sends;
    dn_wait_reason reason; /* of what was found */
} search;

static bool is_awaited(dn_search *base, dn_wait_reason reason, const dn_scope *scope)
{
    search *self = dn_container_of(base, search, search);
    self->reason = reason;
    if (!scope ||
        scope->kind != DN_KIND_COMM) /* only a flush has none, and a file or window needs no match */
        return scope && self->includes_sends;
    const dn_comm *comm = (const dn_comm *)scope;
    if (comm->session != self->session)
        return false;
    if (reason.kind == DN_REASON_SENDER)
        return may_yet_arrive(comm, reason.envelope.source);
    return self->includes_sends && (reason.kind != DN_REASON_RECEIVER || may_yet_receive(comm, reason.peer));
}

static void await_leftovers(const dn_session *session, bool includes_sends)
{
    search self = {.search.is_wanted = is_awaited, .session = session, .includes_sends = includes_sends};
    dn_wait_for(self.reason, !dn_freed_requests_search(&self.search) && !dn_buffered_search(&self.search));
}

/* Unless another thread has opened a session meanwhile. */
static void go_on_closing(dn_closing from, dn_closing to)
{
    if (dn_this_peer->control_block->closing != from)
        return;
    dn_p2p_drain();
    atomic_compare_exchange_strong(&dn_this_peer->control_block->closing, &(unsigned char){from}, to);
}

/* A receive waits for the earlier stage of its sender's closing, and a send for the later one of its
 * receiver's. So two ranks whose leftovers will never match do not wait for each other. */
void dn_p2p_finish(const dn_session *session)
{
    go_on_closing(DN_CLOSING, DN_SENDS_NO_MORE);
    await_leftovers(session, false);
    go_on_closing(DN_SENDS_NO_MORE, DN_RECEIVES_NO_MORE);
    await_leftovers(session, true);
}

void dn_p2p_announce(dn_closing stage)
{
    dn_this_peer->control_block->closing = (unsigned char)stage;
}
