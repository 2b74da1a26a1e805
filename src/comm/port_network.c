/* Meeting at a port through the network. The port's secret gives the context of the callers' requests. */
#include <string.h>

#include "base/status.h"
#include "comm/port_link.h"
#include "p2p/network.h"
#include "p2p/p2p.h"

typedef struct {
    dn_net_address net_address;
    dn_context context; /* for all that follows */
} connect_request;

enum { REQUEST, WELCOME, VERDICT, SWAP };

/* The other side's job is not connected yet, so these waits must not count towards a deadlock. */
static const dn_wait_reason OUTSIDE_WAIT = {.kind = DN_REASON_DELAY};

static dn_context context_of(const dn_port_key *key)
{
    return dn_context_on_vci(dn_context_derive(key->secret[0], key->secret[1]), DN_MAIN_VCI);
}

static dn_envelope envelope_of(dn_context context, int tag)
{
    return (dn_envelope){context, 0, tag};
}

static int await(dn_request *request)
{
    dn_try(dn_wait_for(OUTSIDE_WAIT, dn_request_is_complete(request)));
    return dn_request_outcome(request);
}

/* It waits for room and does not queue the message: an unreachable peer with queued messages ends this job.
 */
static bool tell(dn_peer *peer, dn_envelope envelope, const void *bytes, size_t size, int64_t deadline)
{
    dn_buffer data = dn_bytes(bytes, size);
    bool sent = false;
    int code =
        dn_wait_for(OUTSIDE_WAIT, dn_peer_has_exited(peer) || (sent = dn_send_now(&data, peer, envelope)) ||
                                      dn_now() > deadline);
    return code == MPI_SUCCESS && sent;
}

static bool take(dn_envelope envelope, void *bytes, size_t size)
{
    MPI_Status status;
    dn_message *message = dn_message_take(envelope, &status);
    if (!message)
        return false;
    dn_request receive;
    dn_buffer data = dn_bytes(bytes, size);
    dn_message_receive_start(&receive, &data, message);
    return await(&receive) == MPI_SUCCESS && (size_t)dn_status_bytes(&status) == size;
}

static bool hear(const dn_port_link *link, int tag, void *bytes, size_t size, int64_t deadline)
{
    bool heard = false;
    int code = dn_wait_for(OUTSIDE_WAIT, (heard = take(envelope_of(link->context, tag), bytes, size)) ||
                                             dn_peer_has_exited(link->peer) || dn_now() > deadline);
    return code == MPI_SUCCESS && (heard || take(envelope_of(link->context, tag), bytes, size));
}

static int swap(const dn_leader_link *leader_link, const void *mine, size_t my_size, void *theirs,
                size_t their_size)
{
    const dn_port_link *link = (const dn_port_link *)leader_link;
    link->peer->is_on_trial = false;
    dn_request send;
    dn_buffer data = dn_bytes(mine, my_size);
    dn_send_start(&send, &data, link->peer, envelope_of(link->context, SWAP));
    bool heard = hear(link, SWAP, theirs, their_size, DN_NEVER);
    dn_try(await(&send));
    return heard ? MPI_SUCCESS : dn_error(MPI_ERR_PORT, "the other side has hung up");
}

static dn_peer *meet_on_trial(const dn_net_address *net_address)
{
    bool is_new = !dn_peer_find(net_address->name);
    dn_peer *peer = dn_peer_meet(net_address);
    if (peer && is_new)
        peer->is_on_trial = true;
    return peer;
}

static dn_port_link link_to(dn_peer *peer, dn_context context)
{
    context = dn_context_on_vci(context, DN_MAIN_VCI);
    return (dn_port_link){.leader_link = {swap}, .connection = -1, .peer = peer, .context = context};
}

void dn_port_link_answer_network(const dn_port_key *key, dn_port_link *link)
{
    connect_request caller = {0};
    if (!take(envelope_of(context_of(key), REQUEST), &caller, sizeof caller) ||
        !dn_net_address_is_sound(&caller.net_address))
        return;
    dn_port_link trial = link_to(meet_on_trial(&caller.net_address), caller.context);
    if (!trial.peer)
        return;
    /* A caller that has given up has said so already, and may be gone. */
    bool stays = false;
    if (!take(envelope_of(trial.context, VERDICT), &stays, sizeof stays) &&
        tell(trial.peer, envelope_of(trial.context, WELCOME), NULL, 0, DN_NEVER))
        hear(&trial, VERDICT, &stays, sizeof stays, DN_NEVER);
    if (stays)
        *link = trial;
    else
        dn_peer_release(trial.peer);
}

static int request_connection(const dn_port_facts *port, const dn_port_link *link, int64_t deadline)
{
    connect_request ours = {dn_this_net_address, link->context};
    bool stays = false;
    if (tell(link->peer, envelope_of(context_of(&port->key), REQUEST), &ours, sizeof ours, deadline)) {
        stays = hear(link, WELCOME, NULL, 0, deadline);
        tell(link->peer, envelope_of(link->context, VERDICT), &stays, sizeof stays, DN_NEVER);
    }
    if (stays)
        return MPI_SUCCESS;
    if (dn_peer_has_exited(link->peer))
        return dn_error(MPI_ERR_PORT, "the port's owner on host %s has ended, or cannot be reached",
                        port->net_address.host);
    return dn_error_not_accepted();
}

int dn_port_link_call_network(const dn_port_facts *port, int64_t deadline, dn_port_link *link)
{
    dn_try(dn_network_join());
    dn_net_address owner = port->net_address;
    owner.node = 0; /* a port's name has the real one, but a multi-node job numbers its nodes itself */
    memcpy(owner.provider, dn_this_net_address.provider, sizeof owner.provider);
    dn_peer *peer = owner.address_size == dn_this_net_address.address_size ? meet_on_trial(&owner) : NULL;
    if (!peer)
        return dn_error(MPI_ERR_PORT, "the port is on another kind of network than %s",
                        dn_this_net_address.provider);
    *link = link_to(peer, dn_context_fresh());
    return request_connection(port, link, deadline);
}
