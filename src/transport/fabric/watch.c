/* transport/fabric/watch.c: ending the job when a remote peer is dead or cut off, and only then.
 *
 * A connection that has been silent for a sixth of DUNLIN_LINK_SECONDS is tested, and one that has been in
 * trouble for two thirds of it is given up. Only time in which this process makes progress counts. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "topology/node.h"
#include "transport/fabric/connection.h"
#include "transport/fabric/sockets.h"

/* When a peer is known to be gone, the launcher gets at least this long to say why, and a goodbye to arrive.
 */
#define GRACE (2 * DN_SECOND)

typedef enum { WELL, UNREACHED, STALLED, CLOSED, FAILED, GAPPED } health;

static int64_t limit(void)
{
    return dn_setting_value(DN_SETTING_LINK_SECONDS) * DN_SECOND;
}

int64_t dn_watch_period(void)
{
    return dn_min(DN_SECOND, limit() / 16);
}

static health health_over_tcp(const dn_connection *connection, const dn_tcp_sockets *connections)
{
    bool is_connected = false, is_stalled = false, provider_is_busy = dn_operations_in_flight > 0;
    for (const dn_tcp_socket *each = connections->items; each < connections->items + connections->count;
         each++) {
        bool is_to_host = dn_net_address_has_host(&connection->net_address, &each->peer);
        /* When both sides connect at once, the one that is kept may be the peer's, from a port of any number.
         */
        is_connected |= dn_connection_is_to(each, &connection->net_address) ||
                        (is_to_host && !connection->is_open && connection->greeted);
        is_stalled |= each->is_stalled && is_to_host;
        provider_is_busy |= each->has_output;
    }
    if (is_stalled)
        return STALLED;
    if (!connection->is_open)
        return is_connected ? WELL : UNREACHED;
    /* A provider that has lost a connection tries to make another, and takes no work meanwhile. */
    bool is_refused = !dn_list_is_empty(&connection->frames) && !connection->has_posted;
    return is_refused && !provider_is_busy && !is_connected ? CLOSED : WELL;
}

static health health_of(const dn_connection *connection, dn_tcp_sockets *connections, bool *surveyed)
{
    if (connection->failure && (connection->is_open || !dn_ofi_is_tcp))
        return connection->is_open ? FAILED : UNREACHED;
    /* A rank that has no network address yet has not initialized, and its launcher watches it. */
    if (!dn_ofi_is_tcp || !dn_connection_has_net_address(connection))
        return WELL;
    /* With a provider under another, as in "tcp;ofi_rxm", a long packet may be overtaken, and then wait for
     * its sender to come back into MPI. */
    if (dn_is_before(connection->received, connection->announced) &&
        connection->received == connection->received_at_last_look && dn_ofi_is_stream)
        return GAPPED;
    if (connection->is_lively)
        return WELL;
    if (!*surveyed)
        *connections = dn_connections_survey(&dn_this_net_address);
    *surveyed = true;
    return connections->is_unknown ? WELL : health_over_tcp(connection, connections);
}

static _Noreturn void end_job(const dn_connection *connection, health state)
{
    char peer[160], addresses[DN_MOST_RAILS * (INET6_ADDRSTRLEN + 8)] = "its address";
    snprintf(peer, sizeof peer, "rank %d%s on host %s", dn_name_rank(connection->net_address.name),
             dn_connection_is_within_job(connection) ? "" : " of a connected job",
             connection->net_address.host);
    if (dn_ofi_is_tcp)
        dn_net_address_list_rails(&connection->net_address, addresses, sizeof addresses);
    int seconds = (int)(connection->trouble / DN_SECOND);
    if (state == UNREACHED)
        dn_fatal("host %s cannot reach %s: tried %s for %d s%s%s. FI_TCP_IFACE chooses the interface",
                 dn_this_net_address.host, peer, addresses, seconds, connection->failure ? ": " : "",
                 connection->failure ? connection->failure : "");
    if (state == STALLED)
        dn_fatal("the link from host %s to %s (%s) has carried nothing for %d s", dn_this_net_address.host,
                 peer, addresses, seconds);
    dn_fatal("lost the connection to %s: %s", peer,
             state == FAILED   ? connection->failure
             : state == GAPPED ? "packets are missing"
                               : "it has died, or the link was reset");
}

static bool has_transfers(const dn_connection *connection)
{
    return connection->transfers_in_flight || !dn_list_is_empty(&connection->transfers);
}

/* Control messages alone do not count: such a peer may have finalized and left before its side of the
 * connection opened. */
static bool would_be_missed(const dn_connection *connection, health state)
{
    if (has_transfers(connection))
        return true;
    dn_peer *peer = dn_peer_acquire(connection->net_address.name);
    if (!peer)
        return false;
    bool is_on_trial = peer->is_on_trial;
    dn_peer_release(peer);
    return !connection->is_resting && !is_on_trial &&
           (dn_connection_has_backlog(connection) || connection->put || connection->taken ||
            state == STALLED);
}

static void judge(dn_connection *connection, health state, int64_t elapsed)
{
    connection->trouble = state == WELL ? 0 : connection->trouble + elapsed;
    int64_t patience = limit() * 2 / 3;
    if (state == CLOSED || state == FAILED)
        patience = dn_min(patience, dn_max(GRACE, limit() / 6));
    if (state == WELL || connection->trouble < patience)
        return;
    if (would_be_missed(connection, state))
        end_job(connection, state);
    connection->control_block.was_given_up = !connection->is_resting;
    dn_connection_end(connection);
}

void dn_watch_refuse(const dn_connection *connection)
{
    end_job(connection, connection->is_open ? CLOSED : UNREACHED);
}

void dn_watch_refuse_arrival(const dn_connection *connection)
{
    dn_peer *peer = dn_peer_acquire(connection->net_address.name);
    if (!peer)
        return;
    if (!peer->is_on_trial)
        dn_watch_refuse(connection);
    dn_peer_release(peer);
}

static void break_silence(dn_connection *connection, int64_t elapsed)
{
    connection->silence = connection->is_lively ? 0 : connection->silence + elapsed;
    if (connection->silence < limit() / 6)
        return;
    connection->silence = 0;
    if (!connection->is_open)
        connection->greeted = 0;
    else if (dn_list_is_empty(&connection->frames) && !connection->sends_in_flight)
        dn_connection_tell(connection, DN_ACK);
}

static void look(int64_t elapsed)
{
    dn_tcp_sockets connections = {0};
    bool surveyed = false;
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (dn_connection_has_ended(connection) && has_transfers(connection))
            end_job(connection, CLOSED);
        if (dn_connection_has_ended(connection))
            continue;
        judge(connection, health_of(connection, &connections, &surveyed), elapsed);
        connection->has_posted = false;
        break_silence(connection, elapsed);
        connection->is_lively = false;
        connection->received_at_last_look = connection->received;
    }
    free(connections.items);
    dn_connections_sweep();
}

static bool wants_connection(void)
{
    dn_tcp_sockets connections = dn_connections_survey(&dn_this_net_address);
    bool wants = connections.has_caller;
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        wants |= !dn_connection_has_ended(connection) && dn_connection_has_net_address(connection) &&
                 health_over_tcp(connection, &connections) == UNREACHED &&
                 would_be_missed(connection, UNREACHED);
    }
    free(connections.items);
    return wants;
}

/* A provider that has no descriptor to connect or to accept with tries for ever, and says nothing. */
static void look_for_starvation(int64_t elapsed)
{
    static int64_t starved;
    starved = dn_ofi_is_tcp && dn_node_lacks_descriptors() && wants_connection() ? starved + elapsed : 0;
    if (starved >= dn_min(GRACE, limit() / 2))
        dn_fatal("cannot open a connection with another rank: %s (each takes a descriptor; see ulimit -n)",
                 strerror(EMFILE));
}

void dn_watch(void)
{
    static int64_t last_look;
    int64_t now = dn_now(), elapsed = now - last_look;
    if (elapsed < dn_watch_period())
        return;
    last_look = now;
    elapsed = dn_min(elapsed, 2 * dn_watch_period());
    look_for_starvation(elapsed);
    look(elapsed);
}
