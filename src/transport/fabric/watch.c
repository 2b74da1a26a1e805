/* transport/fabric/watch.c: ending the job when a far peer is dead or cut off, and only then.
 *
 * Of DUNLIN_LINK_SECONDS, a sixth may pass before a silence is tested, and two thirds in trouble. Only time
 * that this process spends inside MPI counts. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/machine.h"
#include "transport/fabric/route.h"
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

static health health_over_tcp(const dn_route *route, const dn_connections *connections)
{
    bool is_connected = false, is_stalled = false, provider_is_busy = dn_operations_in_flight > 0;
    for (const dn_connection *each = connections->items; each < connections->items + connections->count;
         each++) {
        bool is_to_host = dn_card_has_host(&route->card, &each->peer);
        /* When both sides connect at once, the one that is kept may be the peer's, from a port of any number.
         */
        is_connected |=
            dn_connection_is_to(each, &route->card) || (is_to_host && !route->is_open && route->greeted);
        is_stalled |= each->is_stalled && is_to_host;
        provider_is_busy |= each->has_output;
    }
    if (is_stalled)
        return STALLED;
    if (!route->is_open)
        return is_connected ? WELL : UNREACHED;
    /* A provider that has lost a connection tries to make another, and takes no work meanwhile. */
    bool is_refused = !dn_list_is_empty(&route->frames) && !route->has_posted;
    return is_refused && !provider_is_busy && !is_connected ? CLOSED : WELL;
}

static health health_of(const dn_route *route, dn_connections *connections, bool *surveyed)
{
    if (route->failure && (route->is_open || !dn_endpoint_is_tcp))
        return route->is_open ? FAILED : UNREACHED;
    /* A rank that has no card yet has not initialized, and its launcher watches it. */
    if (!dn_endpoint_is_tcp || !dn_route_has_card(route))
        return WELL;
    /* Under a layer, a long packet may be overtaken, and then wait for its sender to come back into MPI. */
    if (dn_is_before(route->received, route->announced) && route->received == route->received_at_last_look &&
        !strchr(dn_this_card.provider, ';'))
        return GAPPED;
    if (route->is_lively)
        return WELL;
    if (!*surveyed)
        *connections = dn_connections_survey(&dn_this_card);
    *surveyed = true;
    return connections->is_unknown ? WELL : health_over_tcp(route, connections);
}

static _Noreturn void end_job(const dn_route *route, health state)
{
    char peer[160], addresses[DN_MOST_RAILS * (INET6_ADDRSTRLEN + 8)] = "its address";
    snprintf(peer, sizeof peer, "rank %d%s on host %s", dn_name_rank(route->card.name),
             dn_route_is_within_job(route) ? "" : " of a connected job", route->card.host);
    if (dn_endpoint_is_tcp)
        dn_card_list_addresses(&route->card, addresses, sizeof addresses);
    int seconds = (int)(route->trouble / DN_SECOND);
    if (state == UNREACHED)
        dn_fatal("host %s cannot reach %s: tried %s for %d s%s%s. FI_TCP_IFACE chooses the interface",
                 dn_this_card.host, peer, addresses, seconds, route->failure ? ": " : "",
                 route->failure ? route->failure : "");
    if (state == STALLED)
        dn_fatal("the link from host %s to %s (%s) has carried nothing for %d s", dn_this_card.host, peer,
                 addresses, seconds);
    dn_fatal("lost the connection to %s: %s", peer,
             state == FAILED   ? route->failure
             : state == GAPPED ? "packets are missing"
                               : "it has died, or the link was reset");
}

static bool has_transfers(const dn_route *route)
{
    return route->transfers_in_flight || !dn_list_is_empty(&route->transfers);
}

/* A peer with which only asides have passed may have finalized and left before its side of the route opened.
 */
static bool would_be_missed(const dn_route *route, health state)
{
    if (has_transfers(route))
        return true;
    dn_peer *peer = dn_peer_acquire(route->card.name);
    if (!peer)
        return false;
    const dn_outlet *outlet = peer->outlets[DN_MAIN_CHANNEL];
    bool has_backlog = outlet && !dn_list_is_empty(&outlet->backlog), is_on_trial = peer->is_on_trial;
    dn_peer_release(peer);
    return !route->is_resting && !is_on_trial &&
           (has_backlog || route->put || route->taken || state == STALLED);
}

static void judge(dn_route *route, health state, int64_t elapsed)
{
    route->trouble = state == WELL ? 0 : route->trouble + elapsed;
    int64_t patience = limit() * 2 / 3;
    if (state == CLOSED || state == FAILED)
        patience = dn_min(patience, dn_max(GRACE, limit() / 6));
    if (state == WELL || route->trouble < patience)
        return;
    if (would_be_missed(route, state))
        end_job(route, state);
    route->nameplate.was_given_up = !route->is_resting;
    dn_route_end(route);
}

void dn_watch_refuse(const dn_route *route)
{
    end_job(route, route->is_open ? CLOSED : UNREACHED);
}

void dn_watch_refuse_arrival(const dn_route *route)
{
    dn_peer *peer = dn_peer_acquire(route->card.name);
    if (!peer)
        return;
    if (!peer->is_on_trial)
        dn_watch_refuse(route);
    dn_peer_release(peer);
}

static void break_silence(dn_route *route, int64_t elapsed)
{
    route->silence = route->is_lively ? 0 : route->silence + elapsed;
    if (route->silence < limit() / 6)
        return;
    route->silence = 0;
    if (!route->is_open)
        route->greeted = 0;
    else if (dn_list_is_empty(&route->frames) && !route->sends_in_flight)
        dn_route_tell(route, DN_RECEIPT);
}

static void look(int64_t elapsed)
{
    dn_connections connections = {0};
    bool surveyed = false;
    dn_list_each (link, &dn_routes) {
        dn_route *route = dn_container_of(link, dn_route, link);
        if (dn_route_has_ended(route) && has_transfers(route))
            end_job(route, CLOSED);
        if (dn_route_has_ended(route))
            continue;
        judge(route, health_of(route, &connections, &surveyed), elapsed);
        route->has_posted = false;
        break_silence(route, elapsed);
        route->is_lively = false;
        route->received_at_last_look = route->received;
    }
    free(connections.items);
    dn_routes_sweep();
}

static bool wants_connection(void)
{
    dn_connections connections = dn_connections_survey(&dn_this_card);
    bool wants = connections.has_caller;
    dn_list_each (link, &dn_routes) {
        dn_route *route = dn_container_of(link, dn_route, link);
        wants |= !dn_route_has_ended(route) && dn_route_has_card(route) &&
                 health_over_tcp(route, &connections) == UNREACHED && would_be_missed(route, UNREACHED);
    }
    free(connections.items);
    return wants;
}

/* A provider that has no descriptor to connect or to accept with tries for ever, and says nothing. */
static void look_for_starvation(int64_t elapsed)
{
    static int64_t starved;
    starved =
        dn_endpoint_is_tcp && dn_machine_lacks_descriptors() && wants_connection() ? starved + elapsed : 0;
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
