/* transport/fabric/handshake.c: opening a route, along the first of a peer's addresses that answers. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/route.h"
#include "transport/fabric/sockets.h"

/* An address that works answers well within this, unless its process is busy. Then another try does no harm.
 */
#define PATIENCE_WITH_AN_ADDRESS (250 * DN_MILLISECOND)

unsigned dn_rails_in_use;

static dn_path path_between(int own_rail, dn_route *route, int its_rail)
{
    if (!(route->resolved & 1U << its_rail) &&
        !dn_endpoint_resolve(dn_card_address(&route->card, its_rail), &route->addresses[its_rail]))
        dn_fatal("libfabric does not accept the address of rank %d on %s", dn_name_rank(route->card.name),
                 route->card.host);
    route->resolved |= 1U << its_rail;
    return (dn_path){own_rail, route->addresses[its_rail]};
}

/* The one that is most likely to be on the same network. */
static int rail_towards(const void *address)
{
    int best = 0;
    for (int rail = 1; rail < dn_this_card.rails; rail++)
        if (dn_address_likeness(address, dn_card_address(&dn_this_card, rail)) >
            dn_address_likeness(address, dn_card_address(&dn_this_card, best)))
            best = rail;
    return best;
}

/* A container bridge has the same address on every machine, and so is tried last. */
static int turn_of(const dn_card *card, int rail)
{
    int turn = 0;
    bool is_also_ours = dn_endpoint_is_tcp && dn_card_has_host(&dn_this_card, dn_card_address(card, rail));
    for (int other = 0; other < card->rails && dn_endpoint_is_tcp; other++) {
        bool other_is_ours = dn_card_has_host(&dn_this_card, dn_card_address(card, other));
        turn += other_is_ours == is_also_ours ? other < rail : is_also_ours;
    }
    return turn;
}

void dn_handshake_advance(dn_route *route)
{
    int64_t now = dn_now();
    if (now < route->next_greeting)
        return;
    if (!dn_route_has_card(route))
        dn_route_seek_card(route);
    if (!route->first_greeting)
        route->first_greeting = now;
    /* Each try at an address that refuses costs a connection, so they grow rarer. */
    int64_t waited = now - route->first_greeting;
    route->next_greeting = now + dn_min(waited / 8, PATIENCE_WITH_AN_ADDRESS);
    for (int rail = 0; rail < route->card.rails; rail++) {
        if (route->greeted & 1U << rail || waited < turn_of(&route->card, rail) * PATIENCE_WITH_AN_ADDRESS)
            continue;
        int own_rail = rail_towards(dn_card_address(&route->card, rail));
        if (dn_route_greet(route, path_between(own_rail, route, rail)))
            route->greeted |= 1U << rail;
    }
}

/* `known` is NULL, or a route without a card. */
static dn_route *route_of_greeter(dn_route *known, const dn_header *header, const char *payload)
{
    dn_card card;
    if (header->size != sizeof card)
        return NULL;
    memcpy(&card, payload, sizeof card);
    if (!dn_card_is_sound(&card) || card.name != header->sender || card.name == dn_this_card.name ||
        card.address_size != dn_this_card.address_size)
        return NULL;
    if (known) {
        dn_route_learn_card(known, &card);
        return known;
    }
    dn_routes_sweep();
    return dn_route_add(&card);
}

void dn_handshake_take(int rail, const dn_header *header, const char *payload)
{
    dn_route *route = dn_route_find(header->sender);
    if (header->kind == DN_HELLO && !(route && dn_route_has_card(route)))
        route = route_of_greeter(route, header, payload);
    if (!route || (unsigned)header->envelope.source >= route->card.rails)
        return;
    dn_route_revive(route);
    route->is_lively = true;
    if (!route->is_open) {
        route->path = path_between(rail, route, header->envelope.source);
        route->is_open = true;
        free(route->failure); /* of another address */
        route->failure = NULL;
        dn_rails_in_use |= 1U << rail;
        if (route->received != route->receipted) /* packets have overtaken the welcome */
            dn_route_tell(route, DN_RECEIPT);
    }
    if (header->kind == DN_HELLO)
        dn_route_tell(route, DN_WELCOME);
}
