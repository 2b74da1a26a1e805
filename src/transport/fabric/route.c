/* transport/fabric/route.c: the table of routes, and the work that waits on them. */
#include "transport/fabric/route.h"

#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/job.h"

enum { BUCKETS = 4096 };

dn_list dn_routes, dn_routes_with_chores;
size_t dn_operations_in_flight;

static dn_route *buckets[BUCKETS];

static dn_route **place_of(dn_name name)
{
    dn_route **place = &buckets[dn_hash(name) % BUCKETS];
    while (*place && (*place)->card.name != name)
        place = &(*place)->next_in_bucket;
    return place;
}

dn_route *dn_route_find(dn_name name)
{
    return *place_of(name);
}

dn_route *dn_route_add(const dn_card *card)
{
    dn_route *route = dn_allocate_apart(sizeof *route);
    route->card = *card;
    *place_of(card->name) = route;
    dn_list_append(&dn_routes, &route->link);
    dn_counter_add(DN_COUNT_ROUTES, 1);
    return route;
}

static void check_provider(const dn_card *card)
{
    if (strcmp(card->provider, dn_this_card.provider) != 0 || card->address_size != dn_this_card.address_size)
        dn_fatal("libfabric's provider is %s here on %s, but %s on %s, or their addresses differ in kind; "
                 "set FI_PROVIDER to one that all have",
                 dn_this_card.provider, dn_this_card.host, card->provider, card->host);
}

void dn_route_learn_card(dn_route *route, const dn_card *card)
{
    check_provider(card);
    route->card = *card;
    route->first_greeting = route->next_greeting = 0;
}

void dn_route_seek_card(dn_route *route)
{
    union {
        dn_card card;
        char bytes[DN_CARD_SIZE];
    } found;
    int rank = dn_name_rank(route->card.name);
    bool has_come;
    if (dn_boot_lookup(rank, found.bytes, &has_come) != MPI_SUCCESS)
        dn_fatal("cannot find the address of rank %d: %s", rank, dn_error_detail());
    if (!has_come)
        return;
    if (!dn_card_is_sound(&found.card) || found.card.name != route->card.name)
        dn_fatal("the launcher gave a garbled address for rank %d", rank);
    dn_route_learn_card(route, &found.card);
}

dn_route *dn_route_to(dn_peer *peer)
{
    if (dn_likely(peer->route))
        return peer->route;
    dn_route *route = dn_route_find(peer->name);
    if (!route && peer->job->cards)
        route = dn_route_add(peer->job->cards[dn_name_rank(peer->name)]);
    else if (!route)
        route = dn_route_add(&(dn_card){.name = peer->name});
    if (dn_route_has_card(route))
        check_provider(&route->card);
    route->peers++;
    peer->route = route;
    peer->nameplate = &route->nameplate;
    if (!route->is_open)
        dn_route_attend(route);
    return route;
}

void dn_route_release(dn_route *route)
{
    route->peers--;
}

void dn_route_attend(dn_route *route)
{
    if (route->has_chores)
        return;
    route->has_chores = true;
    dn_list_append(&dn_routes_with_chores, &route->chore_link);
    dn_bell_ring(dn_this_bell); /* a thread that sleeps must carry on with it if this one leaves */
}

void dn_routes_do_chores(void)
{
    dn_list_each (link, &dn_routes_with_chores) {
        dn_route *route = dn_container_of(link, dn_route, chore_link);
        if (!route->is_open && !dn_route_has_ended(route)) {
            dn_handshake_advance(route);
            continue;
        }
        dn_frames_advance(route);
        dn_transfers_advance(route);
        if (dn_list_is_empty(&route->frames) && dn_list_is_empty(&route->transfers)) {
            dn_list_remove(&dn_routes_with_chores, link);
            route->has_chores = false;
        }
    }
}

bool dn_route_note_posting(dn_route *route, dn_posting posting)
{
    if (posting == DN_REFUSED)
        dn_route_fail(route, dn_error_detail());
    if (posting == DN_POSTED_OPERATION)
        dn_operations_in_flight++;
    bool taken = posting == DN_POSTED_OPERATION || posting == DN_INJECTED;
    route->has_posted |= taken;
    return taken;
}

void dn_route_fail(dn_route *route, const char *failure)
{
    if (!route->failure)
        route->failure = dn_duplicate_text(failure);
}

void dn_route_end(dn_route *route)
{
    route->nameplate.congested = false;
    route->nameplate.has_exited = true;
    dn_fabric_has_news = true;
}

void dn_route_revive(dn_route *route)
{
    if (!route->nameplate.was_given_up || route->is_open || !dn_route_is_within_job(route))
        return;
    route->nameplate.has_exited = false;
    route->nameplate.was_given_up = false;
    route->sent = 0; /* asides that were dropped */
    route->greeted = 0;
    route->trouble = route->first_greeting = route->next_greeting = 0;
    free(route->failure);
    route->failure = NULL;
    dn_route_attend(route);
}

static void destroy(dn_route *route)
{
    for (int rail = 0; rail < route->card.rails; rail++)
        if (route->resolved & 1U << rail)
            dn_endpoint_forget(route->addresses[rail]);
    dn_list_each (link, &route->early)
        free(link);
    *place_of(route->card.name) = route->next_in_bucket;
    dn_list_remove(&dn_routes, &route->link);
    dn_counter_add(DN_COUNT_ROUTES, -1);
    free(route->failure);
    free(route);
}

void dn_routes_sweep(void)
{
    dn_list_each (link, &dn_routes) {
        dn_route *route = dn_container_of(link, dn_route, link);
        if (dn_route_has_ended(route) && route->peers == 0 && !route->has_chores && !route->sends_in_flight &&
            !route->transfers_in_flight && !dn_peer_find(route->card.name))
            destroy(route);
    }
}
