/* transport/fabric/fabric.c: starting the network, one round of its work, sleeping on it, and leaving it. */
#include <poll.h>
#include <sched.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "boot/boot.h"
#include "transport/fabric/route.h"

_Static_assert(sizeof(dn_card) <= DN_CARD_SIZE, "the launcher carries a card");

/* Rails that no route uses, and the watch, are looked at once in this many rounds, and after each sleep. */
enum { ROUNDS_BETWEEN_FULL_LOOKS = 32 };

/* When nothing would wake the process: the provider has no descriptor, or has said to try again. */
#define POLLING_NAP DN_MILLISECOND

dn_card dn_this_card;
dn_fabric_taker *dn_fabric_pass_up;
bool dn_fabric_has_news;

static unsigned rounds;

int dn_fabric_start(dn_fabric_taker *take)
{
    if (!dn_endpoint_open)
        return dn_error(MPI_ERR_OTHER, "this Dunlin cannot reach other machines: install libfabric's headers "
                                       "(libfabric-dev on Debian), and build it again");
    dn_name name = dn_this_peer->name;
    dn_card card = {.name = name,
                    .key = dn_boot.secret[0] + dn_hash_pair(dn_boot.secret[1], name),
                    .machine = dn_peer_machine(dn_this_peer),
                    .job_size = (uint32_t)dn_boot.size};
    gethostname(card.host, sizeof card.host - 1);
    dn_try(dn_endpoint_open(&card));
    dn_try(dn_doorbell_open());
    dn_this_card = card;
    dn_fabric_pass_up = take;
    dn_receives_start();
    return dn_spread && dn_boot.size > 1 ? dn_boot_publish(&card, sizeof card) : MPI_SUCCESS;
}

bool dn_fabric_advance(void)
{
    bool looks_at_all = rounds++ % ROUNDS_BETWEEN_FULL_LOOKS == 0 || !dn_rails_in_use;
    for (int rail = 0; rail < dn_this_card.rails; rail++)
        if (looks_at_all || dn_rails_in_use & 1U << rail)
            dn_endpoint_poll(rail);
    dn_receives_advance();
    dn_routes_do_chores();
    if (looks_at_all)
        dn_watch();
    bool news = dn_fabric_has_news;
    dn_fabric_has_news = false;
    return news;
}

bool dn_fabric_is_slow(void)
{
    return dn_endpoint_is_tcp;
}

uint64_t dn_fabric_balance(void)
{
    uint64_t balance = dn_transfers_unfinished;
    dn_list_each (link, &dn_routes) {
        const dn_route *route = dn_container_of(link, dn_route, link);
        if (!dn_route_has_ended(route))
            balance += route->put * dn_hash_pair(dn_this_card.name, route->card.name) -
                       route->taken * dn_hash_pair(route->card.name, dn_this_card.name);
    }
    return balance;
}

/* A route that has long been waiting to open is tried seldom, and need not keep the process awake. */
static int64_t time_to_next_chore(void)
{
    int64_t now = dn_now(), soonest = INT64_MAX;
    dn_list_each (link, &dn_routes_with_chores) {
        const dn_route *route = dn_container_of(link, dn_route, chore_link);
        soonest = dn_min(soonest, route->is_open ? 0 : route->next_greeting - now);
    }
    return dn_max(soonest, POLLING_NAP);
}

int64_t dn_fabric_longest_nap(int64_t wish)
{
    int64_t nap = dn_min(wish, dn_watch_period()), chore = time_to_next_chore();
    rounds = 0;
    for (int rail = 0; rail < dn_this_card.rails; rail++) {
        if (dn_endpoint_descriptor(rail) < 0)
            nap = dn_min(nap, POLLING_NAP);
        else if (!dn_endpoint_may_sleep(rail))
            return 0;
    }
    return dn_min(nap, chore);
}

void dn_fabric_sleep(uint32_t armed, int64_t nanoseconds)
{
    struct pollfd descriptors[1 + DN_MOST_RAILS];
    for (int rail = 0; rail < dn_this_card.rails; rail++)
        descriptors[1 + rail] = (struct pollfd){.fd = dn_endpoint_descriptor(rail), .events = POLLIN};
    dn_bell_sleep_polling(dn_this_bell, armed, nanoseconds, descriptors, 1 + dn_this_card.rails);
}

static void tell_all(uint32_t kind)
{
    dn_list_each (link, &dn_routes) {
        dn_route *route = dn_container_of(link, dn_route, link);
        if (route->is_open)
            dn_route_tell(route, kind);
    }
}

void dn_fabric_ask_receipt(dn_peer *peer)
{
    dn_route *route = peer->route;
    if (!route)
        return;
    route->asked = route->needed;
    if (!dn_fabric_has_receipt(peer))
        dn_route_tell(route, DN_CONFIRM);
}

bool dn_fabric_has_receipt(const dn_peer *peer)
{
    const dn_route *route = peer->route;
    return !route || dn_route_has_ended(route) || !dn_is_before(route->confirmed, route->asked);
}

void dn_fabric_settle(void)
{
    tell_all(DN_SETTLE);
}

/* A process that closes a socket can take with it what the kernel had not yet delivered: hence receipts. */
bool dn_fabric_is_settled(void)
{
    dn_list_each (link, &dn_routes) {
        const dn_route *route = dn_container_of(link, dn_route, link);
        if (route->is_open && !dn_route_has_ended(route) &&
            (dn_is_before(route->confirmed, route->needed) || route->sends_in_flight ||
             !dn_list_is_empty(&route->frames)))
            return false;
    }
    return true;
}

void dn_fabric_stop(void)
{
    /* A peer that misses the goodbye finds the connection closed, a few seconds later. */
    int64_t deadline = dn_now() + 20 * DN_MILLISECOND;
    tell_all(DN_GOODBYE);
    do {
        for (int rail = 0; rail < dn_this_card.rails; rail++)
            dn_endpoint_poll(rail);
        dn_routes_do_chores();
    } while (!dn_fabric_is_settled() && dn_now() < deadline && sched_yield() == 0);
    dn_endpoint_close();
}
