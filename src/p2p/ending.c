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
    return peer->nameplate->closing >= stage || dn_peer_has_exited(peer);
}

/* ---- Packets ---- */

/* A peer that something is still to be sent to, or NULL. With a `peer`, only that one counts. */
static dn_peer *find_backlog(const dn_peer *peer)
{
    dn_peer *found = NULL;
    dn_channels_each (channel, dn_open_channels) {
        dn_lock_acquire(&channel->lock);
        dn_list_each (link, &channel->outlets_with_backlog) {
            dn_peer *addressee = dn_container_of(link, dn_outlet, backlog_link)->peer;
            if (peer ? addressee == peer : !has_reached(addressee, DN_RECEIVES_NO_MORE))
                found = addressee;
        }
        dn_lock_release(&channel->lock);
    }
    return found;
}

static void await_backlog(dn_peer *peer)
{
    dn_wait_for(dn_need_deed(peer, "receive a message that this rank has sent"), !find_backlog(peer));
}

void dn_p2p_drain(void)
{
    await_backlog(NULL);
}

static bool is_exhausted(dn_channel *channel)
{
    dn_lock_acquire(&channel->lock);
    bool exhausted = dn_inlet_is_exhausted(&channel->inlet);
    dn_lock_release(&channel->lock);
    return exhausted;
}

void dn_p2p_absorb(void)
{
    dn_channels_each (channel, dn_open_channels)
        dn_wait_until(is_exhausted(channel));
    dn_progress(); /* for the tasks that those packets have let finish */
}

static bool has_receipt(const dn_peer *peer)
{
    dn_lock_acquire(&dn_main_channel->lock);
    bool has_come = dn_fabric_has_receipt(peer);
    dn_lock_release(&dn_main_channel->lock);
    return has_come;
}

/* A near peer has a packet as soon as it is sent. On the network, a barrier's packets may overtake it. */
static void await_receipts(const dn_comm *comm)
{
    dn_lock_acquire(&dn_main_channel->lock);
    for (int rank = 0; rank < comm->peer_count; rank++)
        dn_fabric_ask_receipt(dn_comm_peer(comm, rank));
    dn_lock_release(&dn_main_channel->lock);
    for (int rank = 0; rank < comm->peer_count; rank++)
        dn_wait_for((dn_need){.kind = DN_NEED_PATIENCE}, has_receipt(dn_comm_peer(comm, rank)));
}

/* ---- Rendezvous ---- */

static bool travels_on(const dn_request *request, const dn_comm *comm)
{
    if (comm == dn_world)
        return is_in_own_job(request->peer);
    return request->entry.envelope.context / DN_LANE_COUNT == comm->context / DN_LANE_COUNT;
}

/* A walk over the tickets of one channel. */
typedef struct {
    uint32_t ticket;
    bool has_passed_offer;
} walk;

/* Goes on to the next matched message of the communicator. False at the end. */
static bool find_transfer(dn_channel *channel, const dn_comm *comm, walk *walk)
{
    dn_lock_acquire(&channel->lock);
    for (; walk->ticket < channel->tickets.count; walk->ticket++) {
        const dn_request *request = dn_ticket_find(channel, walk->ticket);
        if (!request || !travels_on(request, comm))
            continue;
        if (request->stage != DN_OFFERED && request->stage != DN_ASKED_BACK)
            break;
        walk->has_passed_offer = true;
    }
    bool is_found = walk->ticket < channel->tickets.count;
    dn_lock_release(&channel->lock);
    return is_found;
}

bool dn_p2p_flush(const dn_comm *comm)
{
    for (int rank = 0; rank < comm->peer_count && find_backlog(NULL); rank++)
        await_backlog(dn_comm_peer(comm, rank));
    bool has_offers = false;
    dn_channels_each (channel, dn_open_channels) {
        walk walk = {0};
        dn_wait_until(!find_transfer(channel, comm, &walk));
        has_offers |= walk.has_passed_offer;
    }
    if (dn_has_far_peers())
        await_receipts(comm);
    return has_offers;
}

static bool is_never_wanted(dn_search *search, dn_need need, const dn_scope *scope)
{
    (void)search, (void)need, (void)scope;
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
    dn_channel *channel = dn_channel_of(comm->context);
    return !is_exhausted(channel) || find_transfer(channel, comm, &(walk){0});
}

static bool may_yet_receive(const dn_comm *comm, const dn_peer *peer)
{
    if (peer == dn_this_peer)
        return !is_exhausted(dn_channel_of(comm->context)) ||
               find_transfer(dn_channel_of(comm->context), comm, &(walk){0});
    return !is_settled(comm, peer) && !has_reached(peer, DN_RECEIVES_NO_MORE);
}

typedef struct {
    dn_search search;
    const dn_session *session;
    bool includes_sends;
    dn_need need; /* of what was found */
} search;

static bool is_awaited(dn_search *base, dn_need need, const dn_scope *scope)
{
    search *self = dn_container_of(base, search, search);
    self->need = need;
    if (!scope ||
        scope->kind != DN_KIND_COMM) /* only a flush has none, and a file or window needs no match */
        return scope && self->includes_sends;
    const dn_comm *comm = (const dn_comm *)scope;
    if (comm->session != self->session)
        return false;
    if (need.kind == DN_NEED_SENDER)
        return may_yet_arrive(comm, need.envelope.source);
    return self->includes_sends && (need.kind != DN_NEED_RECEIVER || may_yet_receive(comm, need.peer));
}

static void await_leftovers(const dn_session *session, bool includes_sends)
{
    search self = {.search.is_wanted = is_awaited, .session = session, .includes_sends = includes_sends};
    dn_wait_for(self.need, !dn_freed_requests_search(&self.search) && !dn_buffered_search(&self.search));
}

/* Unless another thread has opened a session meanwhile. */
static void go_on_closing(dn_closing from, dn_closing to)
{
    if (dn_this_peer->nameplate->closing != from)
        return;
    dn_p2p_drain();
    atomic_compare_exchange_strong(&dn_this_peer->nameplate->closing, &(unsigned char){from}, to);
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
    dn_this_peer->nameplate->closing = (unsigned char)stage;
}
