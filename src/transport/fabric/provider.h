/* transport/fabric/provider.h: choosing a provider, and its cards or interfaces. For ofi.c. */
#pragma once

#include "transport/fabric/library.h"
#include "transport/fabric/ofi.h"

/* With TCP the rails differ only in their source addresses. Otherwise each is on a card of its own. */
typedef struct {
    struct fi_info *rails[DN_MOST_RAILS];
    int rail_count;
    bool is_tcp;
    bool stripes; /* its second card is this process's to use, and not just another way to reach it */
} dn_provider;

typedef int dn_provider_opener(const dn_provider *provider, dn_net_address *net_address);

/* Calls `open` with one provider after another, until it succeeds. That one's rails are never freed. */
int dn_provider_open(dn_provider_opener *open, dn_net_address *net_address);

static inline bool dn_offer_has_ip_address(const struct fi_info *offer)
{
    return offer->addr_format == FI_SOCKADDR_IN || offer->addr_format == FI_SOCKADDR_IN6;
}

/* ---- cards.c ---- */

/* Of the offers that are like `first` but for their card, picks those that this process should use. Gives
 * how many. */
int dn_cards_pick(const struct fi_info *first, const struct fi_info *picks[DN_MOST_CARDS], bool *stripes);
